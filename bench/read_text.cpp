// Times PP-OCR's two models on one picture, and checks that batching leaves the text as it is.
// The report goes to standard error, and the text to standard output.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <optional>
#include <vector>

#include <framewell/framewell.hpp>

namespace {

using namespace framewell;

template <typename Work>
double median_ms(int runs, const Work& work) {
  std::vector<double> times(runs);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[runs / 2];
}

void report(std::string_view what, double milliseconds) {
  std::cerr << std::left << std::setw(24) << what << std::right << std::setw(10) << milliseconds
            << " ms\n";
}

Engine load(const Runtime& runtime, const char* path, const ModelOptions& options) {
  std::optional<Engine> engine;
  report("load the " + options.name, median_ms(1, [&] { engine = runtime.load(path, options); }));
  return engine.value();
}

const std::string& text_of(const Result& result) {
  if (result.error) throw Error(*result.error);
  return result.text.utf8;
}

/// Returns whether both ways read the same.
bool time_reading(const Engine& reader, const Frame& frame, std::span<const Quad> lines, int runs) {
  std::vector<Result> together;
  std::vector<Result> alone(lines.size());
  const EngineStats warm = reader.stats();
  const double batched = median_ms(runs, [&] { together = reader.infer(frame, lines); });
  const EngineStats after = reader.stats();
  const double singly = median_ms(runs, [&] {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      alone[i] = reader.infer(frame, lines.subspan(i, 1)).front();
    }
  });
  report("read in one call", batched);
  report("read one by one", singly);

  std::size_t same = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto [x, y] = lines[i].corners[0];
    std::cout << x << ',' << y << ": " << text_of(together[i]) << '\n';
    if (text_of(alone[i]) == text_of(together[i])) {
      ++same;
    } else {
      std::cerr << "'" << text_of(together[i]) << "' is '" << text_of(alone[i]) << "' alone\n";
    }
  }
  std::int64_t batches = 0;
  for (const auto& [size, count] : after.batches) batches += count;
  std::cerr << lines.size() << " lines in " << static_cast<double>(batches) / runs << " batches on "
            << after.device << ": one call is " << singly / batched << " times as fast\n"
            << "the same text in " << same << " of them; " << after.compilations - warm.compilations
            << " compilations after the load\n";
  return same == lines.size();
}

}  // namespace

int main(int argc, char** argv) {
  const long runs = argc == 5 ? std::strtol(argv[4], nullptr, 10) : 11;
  if (argc < 4 || argc > 5 || runs < 1 || runs > 10'000) {
    std::cerr << "usage: bench_read_text DETECTOR.onnx RECOGNISER.onnx PICTURE [RUNS]\n";
    return 2;
  }
  try {
    std::cerr << std::fixed << std::setprecision(2);
    const Runtime runtime(
        {.log = [](LogLevel, std::string_view line) { std::cerr << line << '\n'; }});
    const auto picture = runtime.open(argv[3])->read();
    if (!picture) throw Error(ErrorCode::invalid_argument, "there is no picture to read");
    const Frame frame = runtime.upload(picture->frame);
    const Engine detector =
        load(runtime, argv[1], {.name = "detector", .max_batch = 1, .head = Head::db});
    const Engine reader =
        load(runtime, argv[2], {.name = "recogniser", .max_batch = 32, .head = Head::ctc});

    Result found;
    report("find the lines",
           median_ms(static_cast<int>(runs), [&] { found = detector.infer(frame); }));
    if (found.lines.empty()) throw Error(ErrorCode::invalid_argument, "the picture shows no text");
    std::vector<Quad> lines(found.lines.size());
    std::ranges::transform(found.lines, lines.begin(), &TextLine::quad);
    return time_reading(reader, frame, lines, static_cast<int>(runs)) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
