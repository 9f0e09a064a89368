#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/error.hpp>
#include <framewell/export.hpp>
#include <framewell/memory.hpp>
#include <framewell/monitor.hpp>
#include <framewell/replay.hpp>

/// What a runtime knows of its own models, cameras and GPUs. Counts run from each one's start.
namespace framewell {

/// Durations in milliseconds to within 1%, in memory that stays bounded however many are added.
class FRAMEWELL_API Histogram {
 public:
  void add(double ms);
  Histogram& operator+=(const Histogram& other);
  /// What was added since `earlier`, an older copy of this one.
  Histogram since(const Histogram& earlier) const;

  std::int64_t count() const noexcept { return count_; }
  double sum() const noexcept { return sum_; }
  /// What `fraction` of the durations did not exceed; 0 without any. 1 gives the longest.
  double percentile(double fraction) const;
  /// How many did not exceed `ms`.
  std::int64_t count_up_to(double ms) const;

 private:
  std::int64_t& bin(int index);

  std::vector<std::int64_t> bins_;
  int first_bin_ = 0;
  std::int64_t count_ = 0;
  double sum_ = 0;
  double most_ = 0;
};

/// Over every request or frame that was answered, in milliseconds.
struct Latency {
  Histogram queue;
  Histogram gpu;  ///< Preparation, network and head; on a GPU, by its events.
  Histogram total;
};

/// Why a frame or request got no answer although nothing was wrong with it.
enum class DropReason {
  superseded,  ///< A newer frame of its camera came while it waited.
  rate_cap,    ///< It came too soon for its camera's `max_fps`.
  undecoded,   ///< Decoding fell behind, and skipped to a key frame.
  deadline,    ///< It could not be answered in time.
  queue_full,
  stopped,  ///< Its camera was removed first.
};

FRAMEWELL_API std::string_view to_string(DropReason reason) noexcept;

/// What models and cameras both count.
struct Traffic {
  std::int64_t answered = 0;
  std::map<DropReason, std::int64_t> drops;
  std::map<ErrorCode, std::int64_t> errors;
  std::string last_error;  ///< Its message. Empty without any.
  Latency latency;
  /// For a model, how many batches ran of each size. For a camera, how many of its frames did.
  std::map<int, std::int64_t> batches;
};

struct ModelHealth {
  std::string name;
  Traffic traffic;
};

enum class CameraState { connecting, streaming, reconnecting, ended };

FRAMEWELL_API std::string_view to_string(CameraState state) noexcept;

/// Any source of a pipeline. Its total time runs from the decoded frame to its last stage's result.
struct CameraHealth {
  std::string name;
  CameraState state = CameraState::connecting;
  int gpu = Location::host;   ///< Where its frames are decoded.
  std::int64_t received = 0;  ///< Each of these frames is answered, dropped, failed or on its way.
  std::int64_t reconnections = 0;
  Traffic traffic;
  std::optional<ReplayHealth> replay;  ///< If it has a replay buffer.
};

struct DeviceHealth {
  int gpu = Location::host;
  std::string name;
  std::string lost;  ///< Why it can never be used again, if so.
  int batches_in_flight = 0;
  std::string uuid;  ///< CUDA's, as 8-4-4-4-12 digits. Empty for the host.
};

enum class EventKind {
  slow_request,
  slowdown,  ///< A model's batches of one shape have lastingly taken longer than they did.
  stall,     ///< A batch has not ended.
  camera_gap,
  growth,  ///< Its subject is "gpu_memory", "host_memory", "threads" or "open_files".
  device_lost,
};

FRAMEWELL_API std::string_view to_string(EventKind kind) noexcept;

/// Something that a person should know of. One that lasts is an alarm until it clears.
struct HealthEvent {
  EventKind kind = EventKind::slow_request;
  std::string subject;       ///< The model, camera, GPU or resource.
  int gpu = Location::host;  ///< Of a slowdown, a stall, a lost device or growing GPU memory.
  bool cleared = false;      ///< It ends the earlier event of this kind, subject and GPU.
  std::chrono::system_clock::time_point time;
  std::string message;                     ///< One sentence for people, with the figures.
  std::map<std::string, double> evidence;  ///< docs/health.md lists each kind's.
  std::vector<Slowdown> slowdowns;         ///< Why NVML says that the GPU's clocks are held down.
};

struct Health {
  bool ready = true;  ///< No GPU is lost.
  std::vector<DeviceHealth> devices;
  std::vector<ModelHealth> models;
  std::vector<CameraHealth> cameras;
  std::vector<HealthEvent> alarms;  ///< Those that have not cleared, with their latest evidence.
  std::vector<HealthEvent> events;  ///< The latest, oldest first.
};

/// Times must be positive. The longest that their type holds turns that event off.
struct HealthOptions {
  /// Runs on the runtime's own thread, one call at a time. Events are also logged.
  std::function<void(const HealthEvent&)> on_event;
  /// A request that takes longer is slow. Without it, the limit is four times its model's 99th
  /// percentile, and at least 100 ms.
  std::optional<std::chrono::milliseconds> slow_request;
  /// Batches that take so many times as long as usual, for so long, are a slowdown.
  double slowdown_ratio = 2;
  std::chrono::milliseconds slowdown_time = std::chrono::seconds(10);
  /// A batch has stalled after this, or ten times its usual time if that is longer.
  std::chrono::milliseconds stall = std::chrono::seconds(10);
  /// A live camera has a gap after this, or five frames' time if that is longer.
  std::chrono::milliseconds camera_gap = std::chrono::seconds(2);
  /// A resource must rise throughout this time. Slower growth is found over longer ones.
  std::chrono::milliseconds growth_time = std::chrono::minutes(30);
};

}  // namespace framewell
