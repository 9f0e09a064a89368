#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <framewell/error.hpp>
#include <framewell/memory.hpp>

/// A pipeline keeps the frames that its models saw, without loss, and saves clips of them.
namespace framewell {

/// One source's buffer. Its oldest frames give way at whichever limit comes first.
struct ReplayOptions {
  std::chrono::milliseconds length{10'000};
  std::int64_t budget_bytes = 512 << 20;  ///< All taken at the first frame.
  /// Frames that never reach a GPU are kept in host memory, whatever this says.
  MemoryKind memory = MemoryKind::gpu;
  /// The most frames from one key frame to the next. The others are predicted from the one before.
  int key_interval = 30;
};

/// Asking again, with the same name and folder, while a source's clip is open makes it longer.
struct ClipOptions {
  std::string name;                        ///< What it is of. It goes into the file's name.
  std::filesystem::path folder = "clips";  ///< Made if it is missing.
  /// Unset means all that the buffer holds. A clip starts at the key frame before this.
  std::optional<std::chrono::milliseconds> before;
  std::chrono::milliseconds after{5'000};
  std::chrono::milliseconds split{60'000};  ///< A longer clip goes on in another file.
};

/// Saves a clip when a stage reports a box, a class or a line of text.
struct ClipRule {
  std::string stage;
  std::vector<std::string> classes;  ///< Only of these labels. Empty means all.
  float min_score = 0;               ///< Only with a score above this.
  std::vector<std::string> sources;  ///< Empty means all that have a replay buffer.
  ClipOptions clip;                  ///< An empty name means the stage's.
  std::string origin;                ///< As in ModelSpec.
};

/// A file that was saved, or lost.
struct Clip {
  std::string source;
  std::string name;
  std::int64_t id = 0;         ///< From 1 in each pipeline. The parts of a split clip share it.
  int part = 1;                ///< Which of those this is.
  bool continues = false;      ///< Another part follows.
  std::filesystem::path path;  ///< Empty if it was lost.
  std::optional<Error> error;  ///< Why it was lost, or else why it ends early.
  double start = 0;            ///< The times of its first and last frames. See SourceFrame.
  double end = 0;
  std::int64_t frames = 0;
  std::int64_t missed = 0;  ///< Frames that it should have too, but packing or the disk lagged.
  std::int64_t bytes = 0;
};

/// One source's buffer, in Runtime::health(). Counts run from the source's start.
struct ReplayHealth {
  double held_seconds = 0;
  std::int64_t held_frames = 0;
  std::int64_t held_bytes = 0;
  std::int64_t packed = 0;  ///< Each frame that had a result is packed, missed or on its way.
  std::int64_t missed = 0;
  std::int64_t raw_bytes = 0;  ///< Of all that were packed, before and after.
  std::int64_t packed_bytes = 0;
  std::int64_t clips_saved = 0;  ///< Each part counts.
  std::int64_t clips_lost = 0;
  double gpu_ms = 0;  ///< Its share of the packing, by the GPU's events.
  std::string last_error;
};

}  // namespace framewell
