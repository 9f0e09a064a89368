#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>

#include "workload.hpp"

namespace bench {
namespace {

using namespace framewell;
using namespace std::chrono_literals;

constexpr std::size_t frames_remembered = 240;

ReplayHealth sum_of_replay(const Health& health) {
  ReplayHealth sum{.held_seconds = 1e9};
  for (const CameraHealth& camera : health.cameras) {
    const ReplayHealth& one = camera.replay.value();
    sum.held_seconds = std::min(sum.held_seconds, one.held_seconds);
    sum.missed += one.missed;
    sum.raw_bytes += one.raw_bytes;
    sum.packed_bytes += one.packed_bytes;
    sum.gpu_ms += one.gpu_ms;
  }
  return sum;
}

std::int64_t replay_allocations(const Runtime& runtime) {
  std::int64_t count = 0;
  for (const MemoryAccount& account : runtime.memory().accounts) {
    if (account.purpose == MemoryPurpose::replay) count += account.use.allocations;
  }
  return count;
}

void check_clip(const Runtime& runtime, const Clip& clip,
                const std::map<std::int64_t, Frame>& seen) {
  if (clip.error) throw Error(*clip.error);
  PackReader reader(Packer(runtime), clip.path);
  if (clip.missed > 0 || clip.end - clip.start < 3.9 || reader.count() != clip.frames) {
    throw std::runtime_error("the clip lacks frames");
  }
  for (std::int64_t position = 0; position < reader.count(); ++position) {
    const SourceFrame saved = reader.frame(position);
    const Frame ours = runtime.to_rgb(saved.frame);
    const Frame live = runtime.to_rgb(seen.at(saved.index));
    if (std::memcmp(ours.view().planes[0].data, live.view().planes[0].data,
                    std::size_t{3} * live.width() * live.height()) != 0) {
      throw std::runtime_error("the clip is not what the model saw");
    }
  }
}

}  // namespace

void replay(const Workload& work, int cameras, Seconds time, const std::vector<std::string>& keys) {
  SourceSpec source{"", work.clip, {.realtime = true, .loop = true}};
  source.replay.emplace();
  for (const std::string& key : keys) {
    set_option(source, key.substr(0, key.find('=')), key.substr(key.find('=') + 1));
  }
  std::map<std::int64_t, Frame> seen;
  std::promise<Clip> saved;
  bool is_saved = false;
  const auto remember = [&](const FrameResult& frame) {
    if (frame.source != "0" || is_saved) return;
    seen[frame.picture.index] = frame.picture.frame;
    if (seen.size() > frames_remembered) seen.erase(seen.begin());
  };
  Pipeline pipeline(work.runtime, work.spec(),
                    {.on_result = remember, .on_clip = [&](const Clip& clip) {
                       is_saved = true;
                       saved.set_value(clip);
                     }});
  start_cameras(work, pipeline, source, cameras);

  const auto folder = std::filesystem::temp_directory_path() / fmt::format("clips-{}", getpid());
  const std::int64_t allocations = replay_allocations(work.runtime);
  const ReplayHealth before = sum_of_replay(work.runtime.health());
  const auto start = Clock::now();
  pipeline.save_clip("0", {.folder = folder, .before = 2s, .after = 2s});
  const std::string figures = watch(work.runtime, time);
  const ReplayHealth after = sum_of_replay(work.runtime.health());
  const double seconds = Seconds(Clock::now() - start).count();
  const std::int64_t grown = replay_allocations(work.runtime) - allocations;

  const Clip clip = saved.get_future().get();
  pipeline.stop();
  check_clip(work.runtime, clip, seen);
  std::filesystem::remove_all(folder);
  fmt::print(R"({{{},"gpu_share":{:.4f},"missed":{},"ratio":{:.1f},"held_seconds":{:.1f},)"
             R"("allocations":{},"clip_frames":{}}})"
             "\n",
             figures, (after.gpu_ms - before.gpu_ms) / 1000 / seconds, after.missed - before.missed,
             static_cast<double>(after.raw_bytes - before.raw_bytes) /
                 static_cast<double>(after.packed_bytes - before.packed_bytes),
             after.held_seconds, grown, clip.frames);
}

}  // namespace bench
