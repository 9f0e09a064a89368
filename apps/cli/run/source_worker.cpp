#include "cli/run/source_worker.hpp"

#include <algorithm>
#include <thread>

#include "cli/run/frame_files.hpp"
#include "cli/run/interrupt.hpp"
#include "cli/run/window.hpp"

namespace framewell::cli {
namespace {

class SourceWorker {
 public:
  SourceWorker(const RunContext& run, std::size_t index)
      : run_(run), board_(run.scoreboard), index_(index) {}

  void run(const std::string& output_name) {
    SourceOptions options = run_.options.source;
    options.cancelled = [this] { return stopping(); };
    const std::string& typed = run_.options.sources[index_];
    if (!try_reading([&] { source_ = run_.runtime.open(typed, options); })) return;

    const SourceInfo& info = source_->info();
    const std::int64_t wanted = run_.options.frames.value_or(info.frame_count);
    board_.expect_frames(index_,
                         info.frame_count > 0 ? std::min(wanted, info.frame_count) : wanted);
    FrameFiles files(run_.options, run_.kept, output_name, info);
    const Json name(info.name);

    // With a thread of its own, a result is written when it is ready, and not only when a camera
    // sends its next frame.
    std::thread writer([&] { write_results(name, files); });
    abandon_on_failure([&] { submit_frames(); });
    window_.close();
    writer.join();
    files.close();
  }

 private:
  bool stopping() const { return interrupted() || board_.abandoned(); }

  bool try_reading(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::cancelled || !stopping()) board_.reading_failed(index_, error);
      return false;
    }
  }

  void abandon_on_failure(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception&) {
      board_.abandon(caught_error());
    }
  }

  void submit_frames() {
    const int max_batch = run_.engine.stats().max_batch;
    for (std::int64_t left = run_.options.frames.value_or(INT64_MAX); left > 0 && !stopping();) {
      std::optional<SourceFrame> picture;
      if (!try_reading([&] { picture = source_->read(); })) continue;
      if (!picture) return;
      --left;
      const std::int64_t pixels = std::int64_t{picture->frame.width()} * picture->frame.height();
      std::future<Result> result = run_.engine.submit(picture->frame, run_.request);
      window_.push({std::move(*picture), std::move(result)},
                   window_size(max_batch, board_.running_sources(), pixels));
    }
  }

  void write_results(const Json& name, FrameFiles& files) {
    for (; SubmittedFrame* frame = window_.front(); window_.pop()) {
      abandon_on_failure([&] { write_result(name, files, *frame); });
    }
  }

  void write_result(const Json& name, FrameFiles& files, SubmittedFrame& frame) {
    if (board_.abandoned()) return;
    Result result;
    try {
      result = frame.result.get();
    } catch (const Error& error) {
      return board_.inference_failed(index_, error);
    }
    // A frame's files come first, so that whoever reads its line can open them.
    if (!run_.options.annotate.empty()) {
      files.annotate(run_.runtime, run_.engine.info(), frame.picture, result);
    }
    if (!run_.options.save_input.empty()) files.save_input(run_.engine, frame.picture);
    if (!run_.write_line(run_.lines.line(name, frame.picture, result))) {
      return board_.abandon(std::nullopt);
    }
    board_.count_frame(index_, result.timing);
  }

  const RunContext& run_;
  Scoreboard& board_;
  std::size_t index_;
  std::unique_ptr<Source> source_;
  Window window_;
};

}  // namespace

void run_source(const RunContext& run, std::size_t index, const std::string& output_name) {
  try {
    SourceWorker(run, index).run(output_name);
  } catch (const std::exception&) {
    run.scoreboard.abandon(caught_error());
  }
  run.scoreboard.source_ended(index);
}

}  // namespace framewell::cli
