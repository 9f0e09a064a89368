#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/engine.hpp>
#include <framewell/export.hpp>
#include <framewell/health.hpp>
#include <framewell/log.hpp>
#include <framewell/memory.hpp>
#include <framewell/video.hpp>

namespace framewell {

/// Of the library that is loaded, as "1.2.3".
FRAMEWELL_API std::string_view version() noexcept;

struct RuntimeOptions {
  /// "auto" (a GPU if one works, else the CPU, with a warning), "cpu", "cuda", "cuda:N", or
  /// several as in "cuda:0,1".
  std::string devices = "auto";
  LogLevel log_level = LogLevel::warning;
  LogSink log;  ///< Without one, nothing is logged.
  /// Keeps the threads that serve a GPU on the CPUs nearest to it. Yours are never pinned.
  bool pin_threads = true;
  /// On each GPU, of all models together. One model runs two, so the third is always another's.
  int batches_in_flight = 3;
  /// The bytes of each GPU that Framewell's buffers may take. A load past it is refused.
  std::optional<std::int64_t> memory_budget;
  HealthOptions health;
};

struct DeviceInfo {
  int gpu = Location::host;
  std::string name;
};

struct RgbOptions {
  /// A picture with a longer side is shrunk to this, by averaging, and keeps its shape.
  std::optional<int> longest_side;
};

/// Owns the devices and the memory ledger. Copies share it, and every call is safe from any thread.
/// Engines, sources and frames may outlive it.
class FRAMEWELL_API Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});

  /// Returns once the model is compiled and every batch size is warm. Loads of the same contents
  /// and options share their memory and their batches.
  Engine load(const std::filesystem::path& model, const ModelOptions& options = {}) const;

  /// Opens a path, or an RTSP or HTTP URL, on the GPU that decodes the fewest.
  std::unique_ptr<Source> open(const std::string& source, const SourceOptions& options = {}) const;

  /// A copy in the runtime's own memory: on the frame's GPU, or else on the least loaded one.
  Frame upload(const Frame& frame) const;
  /// The picture as a viewer shows it: packed RGB in host memory.
  Frame to_rgb(const Frame& frame, const RgbOptions& options = {}) const;

  /// Its GPUs, or else the host.
  std::vector<DeviceInfo> devices() const;
  /// Its own buffers. own_memory() accounts for all that the process holds on a GPU.
  MemoryReport memory() const;
  Health health() const;
  /// False from the moment that a GPU is lost, for good.
  bool ready() const;

  class Impl;

 private:
  explicit Runtime(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

}  // namespace framewell
