#include "engine/batch.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

void run_frames(std::span<const Share> batch, Slot& slot, std::span<Result> results) {
  std::vector<FrameJob> jobs(batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Request& request = *batch[i].request;
    jobs[i] = {request.frame, &request.options, &results[i], request.region, {request.gpu_outputs}};
  }
  slot.run(jobs);
  const Program& program = *batch.front().request->program;
  for (const FrameJob& job : jobs) {
    finish_result(program.head.value(), *program.labels, job.frame, job.region, *job.result);
  }
}

void run_tensors(std::span<const Share> batch, Slot& slot, std::span<Result> results) {
  std::vector<TensorJob> jobs;
  jobs.reserve(results.size());
  for (const Share& share : batch) {
    const Request& request = *share.request;
    for (std::int64_t row = share.first; row < share.first + share.count; ++row) {
      TensorJob job{
          request.tensors, &results[jobs.size()], {request.gpu_outputs, row, request.jobs}};
      if (request.jobs > 1) {
        for (DeviceTensor& input : job.inputs) input.tensor = slice_rows(input.tensor, row, 1);
      }
      jobs.push_back(std::move(job));
    }
  }
  slot.run(jobs);
}

void add_rows(const Share& share, std::span<const Result> rows) {
  Request& request = *share.request;
  try {
    for (std::int64_t i = 0; i < share.count; ++i) {
      if (rows[i].error) request.result.error = rows[i].error;
      request.rows.add(share.first + i, request.jobs, rows[i].outputs);
    }
  } catch (...) {
    request.result.error = current_error();
  }
  Timing& timing = request.result.timing;
  timing.prepare_ms += rows[0].timing.prepare_ms;
  timing.network_ms += rows[0].timing.network_ms;
  timing.head_ms += rows[0].timing.head_ms;
}

health::ModelRecord::Batch describe(const Request& request, int size) {
  const Program& program = *request.program;
  const Program::Buckets& buckets =
      request.frame.empty() ? program.tensor_buckets : program.frame_buckets;
  health::ModelRecord::Batch batch = buckets.lower_bound(size)->second;
  batch.size = size;
  if (!program.backend->specialises()) batch.padded_size = size;
  return batch;
}

}  // namespace

const schedule::Lane& lane_of(const Request& request) {
  return request.frame.empty() ? request.program->tensors : request.program->frames;
}

int count_jobs(std::span<const Share> batch) {
  std::int64_t jobs = 0;
  for (const Share& share : batch) jobs += share.count;
  return static_cast<int>(jobs);
}

void run_batch(std::span<const Share> batch, int slot, const Reporting& reporting,
               const Device& device) {
  const auto started = Clock::now();
  const int size = count_jobs(batch);
  std::vector<Result> results(size);
  const Request& first = *batch.front().request;
  const TraceRange range(device, reporting.info->name);
  health::ModelRecord::Batch described = describe(first, size);
  described.gpu = device.gpu();
  described.generation = reporting.generation;
  const auto flight = reporting.record->begin(described);
  (first.frame.empty() ? run_tensors : run_frames)(batch, first.program->executable->slot(slot),
                                                   results);
  flight->done(results.front().timing.network_ms);

  std::span<Result> rest = results;
  for (const Share& share : batch) {
    Request& request = *share.request;
    const std::lock_guard lock(request.mutex);
    if (request.jobs == 1) {
      request.result = std::move(rest.front());
    } else {
      add_rows(share, rest);
    }
    rest = rest.subspan(share.count);
    Timing& timing = request.result.timing;
    timing.batch = std::max(timing.batch, size);
    if (share.first == 0) timing.queue_ms = milliseconds(started - request.queued);
  }
}

}  // namespace framewell
