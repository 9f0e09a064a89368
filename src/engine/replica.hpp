#pragma once

#include "engine/intake.hpp"
#include "engine/overflow/findings.hpp"
#include "engine/programs.hpp"
#include "engine/workers.hpp"

namespace framewell {

/// Where a model runs.
struct Venue {
  std::shared_ptr<Backend> backend;
  std::string backend_name;
  std::shared_ptr<Admission> admission;
  std::shared_ptr<const Findings> overflows;        ///< Null for ONNX Runtime.
  std::vector<std::shared_ptr<Device>> other_gpus;  ///< See Intake.
};

/// A frame that is brought to a device once, by the first request that gets that far.
struct Picture {
  const Frame& given;
  Loan loan;
  Frame taken;
  const Intake* taken_by = nullptr;
};

/// A model on one device. It checks requests, brings their inputs there, and hands them to its
/// dispatcher.
class Replica {
 public:
  Replica(const Model& model, const ModelOptions& options, const Venue& venue,
          const Reporting& reporting);

  /// If it returns true, this replica must be the one that is asked to accept the request.
  bool hold_place(Request& request) { return dispatcher_->hold_place(request); }
  /// These return false once they have refused the request. Otherwise it must be enqueued.
  bool accept(const RequestPtr& request, Picture& picture, const std::optional<Quad>& part);
  bool accept(const RequestPtr& request, const NamedTensors& inputs, Loan loan);
  void enqueue(std::span<const RequestPtr> requests) { dispatcher_->enqueue(requests); }

  Tensor prepare(const Frame& frame, const std::optional<Quad>& part, const Correction& correction);
  std::vector<LayerTime> profile(int batch) const { return programs_->profile(batch); }

  int max_batch() const { return programs_->max_batch(); }
  const Venue& venue() const noexcept { return venue_; }
  Workers& workers() noexcept { return workers_; }
  void add_stats(EngineStats& stats) const;

 private:
  Loan loan_for(const Request& request, Loan offered) const;
  /// Checks all three, and turns a column of text on its side.
  Region region_of(const Frame& frame, std::optional<Quad> part,
                   const Correction& correction) const;
  void find_program(Request& request, Need need);

  const std::shared_ptr<const ModelInfo> info_;
  const HeadSpec head_;
  const bool batch_of_one_;
  const Venue venue_;
  const Ranges ranges_;
  // Requests that wait for a compilation hold these two, and may outlive the engine.
  std::shared_ptr<Intake> intake_;
  std::shared_ptr<Programs> programs_;
  std::shared_ptr<Dispatcher> dispatcher_;
  Workers workers_;
};

}  // namespace framewell
