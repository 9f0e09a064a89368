#pragma once

#include <atomic>

#include <framewell/pipeline.hpp>

#include "pipeline/couriers.hpp"
#include "pipeline/replay/clip_files.hpp"
#include "pipeline/replay/press.hpp"
#include "pipeline/replay/reel.hpp"
#include "pipeline/replay/store.hpp"

namespace framewell::replay {

/// What a pipeline's recorders share.
struct Workshop {
  const Runtime& runtime;
  pipeline::Couriers& couriers;
  Presses presses;
  std::atomic<std::int64_t> last_id = 0;
};

/// One source's replay buffer: a lock round its Reel, under which no frame is freed and nothing
/// waits for a GPU or a disk. A press packs its frames, and each clip has a courier to write it.
class Recorder final : public Press::Client, public std::enable_shared_from_this<Recorder> {
 public:
  /// `rules` are those that cover it. `on_clip` is called one at a time, and must not throw.
  Recorder(Workshop& workshop, const SourceSpec& source, std::vector<ClipRule> rules,
           std::shared_ptr<health::CameraRecord> record, std::function<void(const Clip&)> on_clip);

  void describe(bool live, double frame_rate);
  /// `frame` is the picture as the models had it. Only a file may wait here.
  void add(Frame frame, const FrameResult& result);
  std::optional<std::int64_t> save(const ClipOptions& options, std::optional<double> time);
  /// After the last frame. Returns once every clip has been told of.
  void finish();

 private:
  using Lock = std::unique_lock<std::mutex>;

  // recorder.cpp
  void make_store();
  void call_press();
  std::optional<PackItem> give_item() override;
  void take_outcome(const PackOutcome& outcome, double gpu_ms) override;
  /// Misses all that wait, and releases the lock.
  void give_up(Lock& lock, const Error& cause);
  void miss(std::int64_t frames, const Error& cause);
  /// Once older frames have given way to `shot`.
  void warn_if_short(const Stamp& shot);
  void warn(const std::string& text);
  void publish();
  /// Runs it on a courier, which finish() waits for.
  void send(std::function<void()> errand);

  // recorder_clips.cpp
  std::int64_t ask(const ClipOptions& options, std::optional<double> time, bool by_rule);
  void write(Window& window, const Clip& clip);
  std::optional<Record> wait_for_record(Lock& lock, Window& window);
  Error why_empty(const Window& window) const;
  void tell(const Clip& clip);
  void deliver();

  Workshop& workshop_;
  const std::string name_;
  const ReplayOptions options_;
  const std::optional<double> max_fps_;
  const std::vector<ClipRule> rules_;
  const std::function<void(const Clip&)> on_clip_;
  std::optional<int> gpu_;  ///< Its first frame's, where all are packed. Set once, by add().

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<health::CameraRecord> record_;
  Reel reel_;
  std::unique_ptr<const Store> store_;
  Press* press_ = nullptr;
  std::optional<Reel::Task> task_;
  ReplayHealth health_;
  std::optional<Error> trouble_;  ///< Why frames were last missed.
  std::deque<Clip> untold_;
  Clock::time_point last_news_;  ///< Of a frame, or an asking.
  Clock::time_point next_try_;   ///< At making the store.
  Clock::time_point next_warning_;
  double frame_rate_ = 0;
  int errands_ = 0;
  bool live_ = false;
  bool enlisted_ = false;
  bool ending_ = false;
  bool warned_short_ = false;
};

}  // namespace framewell::replay
