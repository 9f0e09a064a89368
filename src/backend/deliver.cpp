#include "backend/deliver.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

/// Neighbouring jobs that one copy serves: the rows of one request, or any that go to the host.
struct Stretch {
  std::int64_t first = 0;
  std::span<const Recipient> jobs;

  const Destination& destination() const { return *jobs.front().destination; }

  TensorView share_of(const BatchOutput& output) const {
    TensorView view = output.first;
    view.data =
        static_cast<const std::byte*>(view.data) + first * checked_bytes(view.type, view.shape);
    return view;
  }
};

std::vector<Stretch> stretches_of(std::span<const Recipient> jobs) {
  std::vector<Stretch> stretches;
  for (auto begin = jobs.begin(); begin != jobs.end();) {
    const auto end = std::find_if(begin, jobs.end(), [&](const Recipient& job) {
      return job.destination->on_gpu != begin->destination->on_gpu;
    });
    stretches.push_back({begin - jobs.begin(), {begin, end}});
    begin = end;
  }
  return stretches;
}

void keep_on_gpu(std::span<const BatchOutput> outputs, const Stretch& stretch, Stream& stream,
                 OutputPool& pool) {
  const Destination& to = stretch.destination();
  try {
    for (const BatchOutput& output : outputs) {
      to.on_gpu->write(pool, stream, output.name, stretch.share_of(output), to.row,
                       std::ssize(stretch.jobs), to.rows);
    }
  } catch (const Error& error) {
    using enum ErrorCode;
    const ErrorCode code = error.code();
    if (code != out_of_memory && code != limit_exceeded && code != unsupported) throw;
    stretch.jobs.front().result->error = error;
  }
}

/// The results share one allocation.
void bring_to_host(const BatchOutput& output, const Stretch& stretch, Stream& stream,
                   Transfer& transfer) {
  const TensorView from = stretch.share_of(output);
  const auto size = static_cast<std::size_t>(checked_bytes(from.type, from.shape));
  const std::shared_ptr<std::byte[]> bytes(new std::byte[size * stretch.jobs.size()]);
  transfer.download(stream, from.data, {bytes.get(), size * stretch.jobs.size()});
  for (std::size_t i = 0; i < stretch.jobs.size(); ++i) {
    stretch.jobs[i].result->outputs[output.name] =
        Tensor({.type = from.type, .shape = from.shape, .data = bytes.get() + i * size}, bytes);
  }
}

}  // namespace

void deliver(std::span<const BatchOutput> outputs, std::span<const Recipient> jobs, Stream& stream,
             OutputPool& pool, Transfer& transfer) {
  const std::vector<Stretch> stretches = stretches_of(jobs);
  for (const Stretch& stretch : stretches) {
    if (stretch.destination().on_gpu) keep_on_gpu(outputs, stretch, stream, pool);
  }
  // Waits here, where it holds none of the staging that other threads upload through.
  stream.finish();
  for (const Stretch& stretch : stretches) {
    if (stretch.destination().on_gpu) continue;
    for (const BatchOutput& output : outputs) bring_to_host(output, stretch, stream, transfer);
  }
}

}  // namespace framewell
