#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "workload.hpp"

namespace bench {
namespace {

using namespace framewell;
using namespace std::chrono_literals;

constexpr int rounds = 10;
constexpr int passing_sources = 4;
constexpr int fed_sources = 32;

std::int64_t entries_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

std::string resources(const Runtime& runtime, std::int64_t frames) {
  malloc_trim(0);
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const struct mallinfo2 heap = mallinfo2();
  const MemoryReport ledger = runtime.memory();
  return fmt::format(
      R"({{"frames":{},"ledger":{},"heap":{},"heap_idle":{},"resident":{},"gpu":{},"threads":{},"files":{}}})",
      frames, ledger.host.bytes + ledger.pinned.bytes + ledger.gpu.bytes,
      heap.uordblks + heap.hblkhd, heap.fordblks, pages * sysconf(_SC_PAGESIZE),
      own_memory().at(0).total.value_or(0), entries_in("/proc/self/task"),
      entries_in("/proc/self/fd"));
}

/// A pipeline's whole life. Decoded and fed sources come and go, and the model is replaced.
void run_round(const Workload& work, std::atomic<std::int64_t>& answered, std::int64_t until) {
  std::atomic<std::int64_t> failed = 0;
  PipelineSpec spec = work.spec();
  spec.stages[0].track.emplace().low_score = work.request.confidence;
  for (int i = 0; i < fed_sources; ++i) spec.sources.push_back({"fed " + std::to_string(i)});
  Pipeline pipeline(
      work.runtime, spec,
      {.on_result =
           [&](const FrameResult& frame) { ++(frame.stages[0].result.error ? failed : answered); },
       .on_error = [&](const std::string&, const Error&) { ++failed; }});
  const std::jthread feeder([&, frames = work.decode(fed_sources)](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) {
      for (int i = 0; i < fed_sources; ++i) pipeline.feed(spec.sources[i].name, frames[i]);
    }
  });

  ModelOptions other = work.model.options;
  ++other.max_queue;  // With equal options it would only share the model that it has.
  for (int turn = 0; (answered < until || turn <= passing_sources) && failed == 0; ++turn) {
    pipeline.add_source(
        {std::to_string(turn), work.clip, {.realtime = turn % 2 == 0, .loop = true}});
    if (turn >= passing_sources) pipeline.remove_source(std::to_string(turn - passing_sources));
    if (turn == passing_sources) pipeline.engine("detector").reload(work.model.path, other);
    pipeline.wait(250ms);
  }
  if (failed > 0) throw std::runtime_error("a frame or a source failed");
}

}  // namespace

void soak(const Workload& work, std::int64_t frames) {
  // As `framewell run` does; docs/memory.md says why.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
  std::atomic<std::int64_t> answered = 0;
  for (int round = 1; round <= rounds; ++round) {
    run_round(work, answered, frames * round / rounds);
    fmt::print("{}{}", round == 1 ? "[" : ",", resources(work.runtime, answered));
    std::fflush(stdout);
  }
  fmt::print("]\n");
}

}  // namespace bench
