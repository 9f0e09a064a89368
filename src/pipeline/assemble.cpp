#include "pipeline/assemble.hpp"

#include <algorithm>

namespace framewell::pipeline {
namespace {

bool has_failure(const StageResult& output) {
  return output.result.error || std::ranges::any_of(output.parts, [](const auto& part) {
           return std::ranges::any_of(part, has_failure);
         });
}

void mark_repeated(StageResult& output) {
  output.repeated = true;
  for (std::vector<StageResult>& part : output.parts) std::ranges::for_each(part, mark_repeated);
}

/// A frame's batch and queue are its first stage's, and its GPU time is a batch's of each stage.
void sum_up(Job& job) {
  const Timing& first = job.runs.front().items.front().output.result.timing;
  job.timing.batch = first.batch;
  job.timing.queue_ms = milliseconds(job.admitted - job.result.picture.decoded) + first.queue_ms;
  for (const Run& run : job.runs) {
    if (run.items.empty()) continue;
    const Timing& timing = run.items.front().output.result.timing;
    job.timing.prepare_ms += timing.prepare_ms;
    job.timing.network_ms += timing.network_ms;
    job.timing.head_ms += timing.head_ms;
    for (const Item& item : run.items) {
      if (!job.error) job.error = item.output.result.error;
    }
  }
}

}  // namespace

void assemble(Job& job, std::span<const std::optional<int>> parents) {
  sum_up(job);
  // From the last stage back, so that each result has its own parts before it is moved.
  for (std::size_t step = job.runs.size(); step-- > 0;) {
    const auto place = [&](const Item& item, StageResult output) {
      std::vector<StageResult>& list =
          parents[step] ? job.runs[*parents[step]].items[item.parent].output.parts[item.finding]
                        : job.result.stages;
      list.insert(list.begin(), std::move(output));
    };
    for (Item& item : job.runs[step].items) {
      if (item.memo) item.memo->failed = has_failure(item.output);
      if (item.memo && !item.memo->failed) mark_repeated(item.memo->result.emplace(item.output));
      place(item, std::move(item.output));
    }
    for (const Item& item : job.runs[step].repeats) {
      if (item.memo->result) place(item, *item.memo->result);
    }
  }
  job.runs.clear();
}

}  // namespace framewell::pipeline
