#pragma once

#include "engine/replica.hpp"

namespace framewell {

/// One model with one set of options, and its replicas. It sends each request to the one that has
/// its input, or else to the least loaded. Every failure of a request is reported in its result.
class LoadedModel {
 public:
  LoadedModel(const Model& model, ModelOptions options, std::span<const Venue> venues,
              std::shared_ptr<health::ModelRecord> record, const Log& log);
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;
  ~LoadedModel();

  void submit(const Frame& frame, const RequestOptions& options, Loan loan, Engine::Callback done);
  void submit(const NamedTensors& inputs, const RequestOptions& options, Loan loan,
              Engine::Callback done);
  void submit(const Frame& frame, std::span<const Quad> regions, const RequestOptions& options,
              Engine::ListCallback done);
  std::vector<Result> infer(std::span<const Frame> frames, const RequestOptions& options);
  std::vector<Result> infer(const Frame& frame, std::span<const Quad> regions,
                            const RequestOptions& options);
  Tensor prepare(const Frame& frame, const std::optional<Quad>& part, const Correction& correction);
  std::vector<LayerTime> profile(int batch) const { return replicas_.front()->profile(batch); }

  bool is_own_thread() const;
  /// Throws where waiting for an answer could never end.
  void check_may_wait() const;

  const ModelInfo& info() const noexcept { return *info_; }
  EngineStats stats() const;

 private:
  /// Returns the replica that accepted a request, or null.
  using Accept = std::function<Replica*(const RequestPtr&, std::size_t index)>;

  Replica& choose(int gpu) const;
  /// The chosen one, unless its queue is full and another that can read the input has room.
  Replica& with_room(Replica& chosen, int gpu, Request& request) const;
  /// Sends `count` requests `chunk` at a time, with at most `window` unanswered.
  std::vector<Result> feed(std::size_t count, int chunk, int window, const RequestOptions& options,
                           const Accept& accept_one);

  const std::shared_ptr<const ModelInfo> info_;
  const int max_queue_;
  std::vector<std::unique_ptr<Replica>> replicas_;
};

}  // namespace framewell
