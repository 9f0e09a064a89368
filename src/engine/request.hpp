#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <framewell/engine.hpp>

#include "engine/program.hpp"
#include "engine/row_joiner.hpp"

namespace framewell {

/// A frame or a set of tensors, from its arrival to its answer.
struct Request {
  RequestOptions options;
  Clock::time_point arrived;
  std::optional<Deadline> deadline;
  Clock::time_point queued;
  bool has_place = false;  ///< In the queue, which it may have before it is checked.
  bool admitted = false;   ///< It is counted as in flight.
  bool abandoned = false;  ///< It was failed while it ran. Under its dispatcher's lock.

  std::shared_ptr<const Program> program;  ///< Null while its shape has yet to be compiled.
  Need need;                               ///< Set meanwhile, as is the next.
  std::function<Route(const Need&)> compile;
  Frame frame;  ///< Empty for tensors.
  Region region;
  std::vector<DeviceTensor> tensors;
  std::int64_t jobs = 1;                    ///< Above 1, each is a row of the tensors.
  std::shared_ptr<GpuOutputs> gpu_outputs;  ///< Null unless the options ask for them.

  std::mutex mutex;       ///< Guards the rest, since rows may be in several batches at once.
  Engine::Callback done;  ///< Empty once it has been answered.
  std::int64_t finished_jobs = 0;
  RowJoiner rows;
  Result result;
};

using RequestPtr = std::shared_ptr<Request>;
using Share = schedule::Share<RequestPtr>;

}  // namespace framewell
