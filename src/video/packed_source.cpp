#include <framewell/pack_file.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/frame_event.hpp"
#include "video/lag.hpp"
#include "video/sources.hpp"
#include "video/wait.hpp"

namespace framewell::video {
namespace {

class PackedSource final : public Source {
 public:
  PackedSource(const std::string& path, SourceOptions options, const Packer& packer,
               std::shared_ptr<Device> gpu)
      : options_(std::move(options)),
        gpu_(std::move(gpu)),
        reader_(std::in_place, packer, path),
        info_{.name = path,
              .live = options_.realtime,
              .frame_rate = reader_->metadata().frame_rate,
              .frame_count = options_.loop ? 0 : reader_->frame_count(),
              .gpu = gpu_ ? gpu_->gpu() : Location::host},
        period_(1 / (info_.frame_rate > 0 ? info_.frame_rate : assumed_frame_rate)),
        gate_(options_.max_lag) {
    if (reader_->frame_count() > 0) return;
    if (reader_->damage()) throw Error(*reader_->damage());
    fail(ErrorCode::unreadable_source, "{}: it holds no frames{}", path,
         reader_->count() > 0 ? ", only bytes; `framewell unpack` gives them back" : "");
  }

  std::optional<SourceFrame> read() override try {
    while (reader_) {
      if (is_cancelled(options_.cancelled)) cancel();
      if (position_ == reader_->count()) {
        end_pass();
      } else if (std::optional<SourceFrame> frame = take(position_++)) {
        return frame;
      }
    }
    return std::nullopt;
  } catch (const Error& error) {
    // Damage costs only the frames that depend on it, but a loop does not hide it.
    options_.loop = false;
    if (error.code() != ErrorCode::damaged_data) close();
    throw;
  }

  const SourceInfo& info() const noexcept override { return info_; }

 private:
  struct Stamp {
    std::int64_t index = 0;
    double time = 0;
  };

  /// Nothing for bytes, or for a frame that is late.
  std::optional<SourceFrame> take(std::int64_t position) {
    const RecordInfo record = reader_->info(position);
    if (!record.frame) return std::nullopt;
    const Stamp stamp = next_stamp(record);
    if (options_.realtime && !in_time(!record.predicted)) {
      ++skipped_;
      return std::nullopt;
    }
    return SourceFrame{.frame = retagged(reader_->frame(position).frame),
                       .index = stamp.index,
                       .time = stamp.time,
                       .skipped = std::exchange(skipped_, 0),
                       .decoded = Clock::now()};
  }

  /// As recorded, but that each pass of a loop counts on from the one before.
  Stamp next_stamp(const RecordInfo& record) {
    if (std::exchange(rewound_, false)) {
      shift_ = {wrapping_sum(last_->index, 1, -static_cast<std::uint64_t>(record.index)),
                last_->time + period_.count() - record.time};
    }
    Stamp stamp{wrapping_sum(record.index, shift_.index), record.time + shift_.time};
    if (!std::isfinite(stamp.time)) stamp.time = last_ ? last_->time : 0;
    step_ = Seconds(last_ ? stamp.time - last_->time : 0);
    last_ = stamp;
    return stamp;
  }

  /// A file may hold any index.
  static std::int64_t wrapping_sum(std::uint64_t a, std::uint64_t b, std::uint64_t c = 0) {
    return static_cast<std::int64_t>(a + b + c);
  }

  /// Waits for a frame's turn.
  bool in_time(bool key) {
    if (!schedule_) {
      schedule_.emplace(Clock::now());
      return true;
    }
    // Times may be missing or go back, and joined recordings can be hours apart.
    const Deadline due = schedule_->advance(std::min<Seconds>(
        {step_ > Seconds(0) ? step_ : period_, options_.timeout, std::chrono::hours(24)}));
    if (!wait_until(due, options_.cancelled)) cancel();
    return gate_.admits(key, Clock::now() - due);
  }

  Frame retagged(const Frame& frame) const {
    FrameView view = frame.view();
    view.matrix = options_.matrix.value_or(view.matrix);
    view.range = options_.range.value_or(view.range);
    return ready_after(Frame(view, frame.owner()), ready_event(frame));
  }

  void end_pass() {
    const std::optional<Error> damage = reader_->damage();
    if (options_.loop && !damage) {
      position_ = 0;
      rewound_ = true;
      return;
    }
    close();
    if (damage) throw Error(*damage);
  }

  [[noreturn]] void cancel() const {
    fail(ErrorCode::cancelled, "{}: reading was cancelled", info_.name);
  }

  void close() {
    info_.skipped_at_end = skipped_;
    reader_.reset();
    gpu_.reset();
  }

  SourceOptions options_;
  std::shared_ptr<Device> gpu_;  ///< Held, so that the runtime counts this among its sources.
  std::optional<PackReader> reader_;
  SourceInfo info_;
  Seconds period_;
  std::int64_t position_ = 0;

  std::optional<Stamp> last_;
  Stamp shift_;
  Seconds step_{0};
  bool rewound_ = false;

  std::optional<Schedule> schedule_;
  KeyGate gate_;
  std::int64_t skipped_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_packed(const std::string& path, const SourceOptions& options,
                                    const Packer& packer, const std::shared_ptr<Device>& gpu) {
  return std::make_unique<PackedSource>(path, options, packer, gpu);
}

}  // namespace framewell::video
