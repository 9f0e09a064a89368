#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/frame.hpp>
#include <framewell/model.hpp>
#include <framewell/result.hpp>

namespace framewell {

/// Counts run from the model's load.
struct EngineStats {
  std::string backend;  ///< What runs it; see ModelOptions::backend.
  std::string device;
  int max_batch = 0;  ///< What is in effect: 1 for a model that has to run singly.
  std::vector<WarmupStep> warmup;
  std::int64_t answered = 0;
  std::int64_t failed = 0;
  std::int64_t in_flight = 0;
  std::map<int, std::int64_t> batches;  ///< How many ran of each size.
  std::int64_t compilations = 0;        ///< One for each set of input shapes.
  std::int64_t captures = 0;            ///< Of CUDA graphs.
  std::int64_t cached_shapes = 0;       ///< Of those compiled after the load.
  std::int64_t cached_shape_bytes = 0;  ///< See ModelOptions::shape_cache_bytes.
  /// The nodes that run in float32 because float16 overflowed there.
  std::vector<std::string> float32_layers;
};

/// A loaded, warm model, on each of its runtime's GPUs. Copies share it, and every call is safe
/// from any thread. When the last copy goes, it first answers the requests that it was given.
class FRAMEWELL_API Engine {
 public:
  /// Gets a failure in Result::error. Runs on one of the engine's threads, or on the caller's for
  /// a refusal, so it should be brief and must not wait for this engine.
  using Callback = std::function<void(Result)>;
  using ListCallback = std::function<void(std::vector<Result>)>;

  /// Waits for the answer, and throws a failure.
  Result infer(const Frame& frame, const RequestOptions& options = {}) const;
  /// In order, each with its own Result::error.
  std::vector<Result> infer(std::span<const Frame> frames,
                            const RequestOptions& options = {}) const;
  /// Parts of one frame, each warped upright straight from it. In order, each with its own
  /// Result::error. What is found in a region is given in the frame's pixels.
  std::vector<Result> infer(const Frame& frame, std::span<const Quad> regions,
                            const RequestOptions& options = {}) const;
  std::vector<Result> infer(const Frame& frame, std::span<const Box> regions,
                            const RequestOptions& options = {}) const;
  /// Raw tensors, with no preparation and no head.
  Result infer(const NamedTensors& inputs, const RequestOptions& options = {}) const;

  /// These return once the request is queued. A failure is thrown by the future's get().
  std::future<Result> submit(const Frame& frame, const RequestOptions& options = {}) const;
  std::future<Result> submit(const NamedTensors& inputs, const RequestOptions& options = {}) const;
  void submit(const Frame& frame, const RequestOptions& options, Callback done) const;
  void submit(const NamedTensors& inputs, const RequestOptions& options, Callback done) const;

  /// Each region has its own Result::error, and takes a place in the queue.
  std::future<std::vector<Result>> submit(const Frame& frame, std::span<const Quad> regions,
                                          const RequestOptions& options = {}) const;
  std::future<std::vector<Result>> submit(const Frame& frame, std::span<const Box> regions,
                                          const RequestOptions& options = {}) const;
  void submit(const Frame& frame, std::span<const Quad> regions, const RequestOptions& options,
              ListCallback done) const;
  void submit(const Frame& frame, std::span<const Box> regions, const RequestOptions& options,
              ListCallback done) const;

  /// What the network sees of a frame: float32, in the shape of its input for a batch of one.
  Tensor prepare(const Frame& frame, const std::optional<Quad>& region = std::nullopt,
                 const Correction& correction = {}) const;

  /// Times each step of the network alone, at the frames' largest size, or without frames the
  /// largest shape that was declared. Only the `cuda` back end can, and other GPU work disturbs it.
  std::vector<LayerTime> profile(int batch) const;

  /// Loads a model beside the present one, which serves meanwhile, and returns once that one has
  /// answered its last request. If it throws, the present one stays. It changes this engine and its
  /// copies, and none that another load returned.
  void reload(const std::filesystem::path& model, const ModelOptions& options) const;
  /// With the options and the name that it has.
  void reload(const std::filesystem::path& model) const;

  ModelInfo info() const;
  /// Of the present model, whichever of the engines that share it took the requests.
  EngineStats stats() const;

  class Impl;

 private:
  friend class Runtime;
  explicit Engine(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

}  // namespace framewell
