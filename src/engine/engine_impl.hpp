#pragma once

#include <framewell/engine.hpp>

#include "engine/intake.hpp"
#include "engine/programs.hpp"
#include "engine/workers.hpp"

namespace framewell {

/// Where a model runs.
struct Venue {
  std::shared_ptr<Backend> backend;
  std::string backend_name;
  std::string device_name;
  int slots = 2;
  std::shared_ptr<Device> runtime_device;  ///< See Intake.
};

/// Checks requests, brings their inputs to the device, and hands them to the dispatcher. Every
/// failure of a request is reported in its result.
class Engine::Impl {
 public:
  Impl(const Model& model, const ModelOptions& options, const Venue& venue, const Log& log);

  void submit(const Frame& frame, const RequestOptions& options, Loan loan, Callback done);
  void submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan, Callback done);
  std::vector<Result> infer(std::span<const Frame> frames, const RequestOptions& options);
  Tensor prepare(const Frame& frame);
  std::vector<LayerTime> profile(int batch) const { return programs_.profile(batch); }

  /// Throws where waiting for an answer could never end.
  void check_may_wait() const;

  const ModelInfo& info() const noexcept { return info_; }
  EngineStats stats() const;

 private:
  /// These return false once they have refused the request.
  bool accept(const RequestPtr& request, const Frame& frame, Loan loan);
  bool accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan);
  void check_frame(const Frame& frame) const;

  const ModelInfo info_;
  const HeadSpec head_;
  const bool batch_of_one_;
  const int max_queue_;
  const Venue venue_;
  Intake intake_;
  Programs programs_;
  std::shared_ptr<Dispatcher> dispatcher_;
  Workers workers_;
};

}  // namespace framewell
