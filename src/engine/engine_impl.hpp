#pragma once

#include <framewell/engine.hpp>

#include "engine/intake.hpp"
#include "engine/overflow/findings.hpp"
#include "engine/programs.hpp"
#include "engine/workers.hpp"

namespace framewell {

/// Where a model runs.
struct Venue {
  std::shared_ptr<Backend> backend;
  std::string backend_name;
  std::string device_name;
  int slots = 2;
  std::shared_ptr<Device> runtime_device;     ///< See Intake.
  std::shared_ptr<const Findings> overflows;  ///< Null for ONNX Runtime.
};

/// Checks requests, brings their inputs to the device, and hands them to the dispatcher. Every
/// failure of a request is reported in its result.
class Engine::Impl {
 public:
  Impl(const Model& model, const ModelOptions& options, const Venue& venue, const Log& log);

  void submit(const Frame& frame, const RequestOptions& options, Loan loan, Callback done);
  void submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan, Callback done);
  std::vector<Result> infer(std::span<const Frame> frames, const RequestOptions& options);
  void submit(const Frame& frame, std::span<const Quad> regions, const RequestOptions& options,
              ListCallback done);
  std::vector<Result> infer(const Frame& frame, std::span<const Quad> regions,
                            const RequestOptions& options);
  Tensor prepare(const Frame& frame, Region region);
  std::vector<LayerTime> profile(int batch) const { return programs_->profile(batch); }

  /// Throws where waiting for an answer could never end.
  void check_may_wait() const;

  const ModelInfo& info() const noexcept { return info_; }
  EngineStats stats() const;

 private:
  /// A frame that is brought to the device once, by the first request that gets that far.
  struct Picture {
    const Frame& given;
    Loan loan;
    Frame taken;
  };

  /// Sends `count` requests `chunk` at a time, with at most `window` unanswered.
  std::vector<Result> feed(std::size_t count, int chunk, int window, const RequestOptions& options,
                           const std::function<bool(const RequestPtr&, std::size_t)>& accept_one);
  /// These return false once they have refused the request.
  bool accept(const RequestPtr& request, Picture& picture, const Region& region);
  bool accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan);
  /// Checks the frame and the region, and turns a column of text on its side.
  Need need_of(const Frame& frame, Region& region) const;
  void find_program(Request& request, Need need);

  const ModelInfo info_;
  const HeadSpec head_;
  const bool batch_of_one_;
  const int max_queue_;
  const Venue venue_;
  const Ranges ranges_;
  // Requests that wait for a compilation hold these two, and may outlive the engine.
  std::shared_ptr<Intake> intake_;
  std::shared_ptr<Programs> programs_;
  std::shared_ptr<Dispatcher> dispatcher_;
  Workers workers_;
};

}  // namespace framewell
