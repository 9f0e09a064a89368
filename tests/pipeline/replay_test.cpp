#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <numeric>
#include <thread>

#include <framewell/limits.hpp>
#include <framewell/pack_file.hpp>

#include "codec/coder.hpp"
#include "engine/fake_runtime.hpp"
#include "pipeline/studio.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::vector<int> counting(int first, int last) {
  std::vector<int> all(last - first + 1);
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// "door" keeps two seconds, and has a rule for dogs, which its frames in `dogs_` show.
class Replay : public Studio {
 protected:
  void SetUp() override {
    Studio::SetUp();
    spec_.sources[0].replay = {.length = 2s, .budget_bytes = 1 << 20, .key_interval = 5};
    options_ = {.folder = folder_.path() / "clips", .before = 500ms, .after = 1s};
    spec_.clips = {{"finder", {"dog"}, 0.5F, {}, options_}};
    finder_ = [this](const FrameJob& job) {
      const bool dog = std::ranges::count(dogs_, number_of(job.frame)) > 0;
      job.result->detections = {{0, 0.9F, {0, 0, 9, 9}}, {1, dog ? 0.6F : 0.5F, {0, 0, 9, 9}}};
    };
    callbacks_.on_clip = [this](const Clip& clip) {
      const std::lock_guard lock(clips_mutex_);
      clips_.push_back(clip);
      told_.notify_all();
    };
  }
  void TearDown() override {
    Studio::TearDown();
    std::size_t files = 0;
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(options_.folder, ignored)) {
      files += file.file_size() > 1 ? 1 : 0;
    }
    EXPECT_EQ(files, std::ranges::count_if(clips_, [](auto& clip) { return !clip.path.empty(); }));
  }

  /// One at a time, so that none is superseded.
  void show(int first, int last) {
    for (int number = first; number <= last; ++number) {
      feed("door", number, number);
      results("door", ++shown_);
    }
  }
  Clip clip(std::size_t index) {
    std::unique_lock lock(clips_mutex_);
    told_.wait_for(lock, 60s, [&] { return clips_.size() > index; });
    return clips_.at(index);
  }
  static std::vector<int> numbers_in(const Clip& clip) {
    PackReader reader(Packer(Runtime({.devices = "cpu"})), clip.path);
    EXPECT_FALSE(reader.damage());
    EXPECT_EQ(reader.count(), clip.frames);
    EXPECT_EQ(std::filesystem::file_size(clip.path), clip.bytes);
    std::vector<int> numbers(reader.count());
    for (int i = 0; i < reader.count(); ++i) numbers[i] = number_of(reader.frame(i).frame);
    return numbers;
  }
  ReplayHealth finish(const std::string& source = "door") {
    pipeline_->stop();
    return health(source).replay.value();
  }
  MemoryAccount account() const {
    const auto accounts = runtime_->memory().accounts;
    return *std::ranges::find(accounts, MemoryPurpose::replay, &MemoryAccount::purpose);
  }

  ClipOptions options_;
  std::vector<int> dogs_;
  int shown_ = 0;
  std::mutex clips_mutex_;
  std::condition_variable told_;
  std::vector<Clip> clips_;
};

TEST_F(Replay, ARuleSavesTheFramesRoundWhatItSees) {
  dogs_ = {100, 110};
  callbacks_.on_end = [&](const std::string&) { EXPECT_EQ(clips_.size(), 1U); };
  start();
  show(1, 200);
  const Clip saved = clip(0);
  EXPECT_EQ(numbers_in(saved), counting(81, 140));
  EXPECT_EQ(std::tuple(saved.source, saved.name, saved.id, saved.missed, saved.start, saved.end),
            std::tuple("door", "finder", 1, 0, 81 / 30.0, 140 / 30.0));
  EXPECT_THAT(saved.path.filename().string(), testing::StartsWith("door_finder_2"));
  EXPECT_EQ(std::tuple(account().owner, account().kind, account().use.bytes),
            std::tuple("door", MemoryKind::gpu, 1 << 20));
  while (health("door").replay.value().packed < 200) std::this_thread::yield();
  // Two seconds back is frame 140, whose key frame is 136.
  EXPECT_NEAR(health("door").replay.value().held_seconds, (200 - 136) / 30.0, 1e-9);

  const ReplayHealth figures = finish();
  EXPECT_EQ(std::tuple(figures.packed, figures.missed, figures.raw_bytes, figures.clips_saved),
            std::tuple(200, 0, 200 * 64 * 64, 1));
  EXPECT_EQ(std::tuple(account().use.bytes, account().use.allocations), std::tuple(0, 1));
}

TEST_F(Replay, WhatStaysInViewOfAFileIsSplitAndLosesNothingToATinyBudget) {
  dogs_ = counting(1, 200);
  spec_.sources[0].location = film(250);
  spec_.sources[0].replay->budget_bytes = 4500;
  spec_.clips[0].clip.split = 3s;
  start();
  pipeline_->wait();
  ASSERT_EQ(clips_.size(), 3U);
  std::vector<int> all;
  for (const Clip& part : clips_) {
    std::ranges::copy(numbers_in(part), std::back_inserter(all));
    EXPECT_EQ(std::tuple(part.id, part.part, part.continues),
              std::tuple(1, &part - clips_.data() + 1, &part != &clips_.back()));
  }
  EXPECT_EQ(all, counting(1, 230));
}

TEST_F(Replay, ARuleMayWatchALaterStageOfOneSource) {
  namer_ = [](const FrameJob& job) {
    job.result->classes = {{0, number_of(job.frame) == 50 ? 0.9F : 0.1F}};
  };
  spec_.stages.push_back({.model = "namer", .from = "finder"});
  spec_.sources[0].location = film(90);
  spec_.sources.push_back(spec_.sources[0]);
  spec_.sources[1].name = "yard";
  spec_.sources[1].max_fps = 15;
  spec_.sources[1].replay->key_interval = 1;
  spec_.clips = {{"namer", {}, 0.05F, {"yard"}, options_}, {"namer", {}, 0.5F, {"door"}, options_}};
  start(2);
  pipeline_->wait();
  ASSERT_EQ(clips_.size(), 2U);
  std::ranges::sort(clips_, {}, &Clip::source);
  EXPECT_EQ(numbers_in(clips_[0]), counting(31, 80));
  EXPECT_EQ(numbers_in(clips_[1]), numbers("yard"));
  EXPECT_EQ(clips_[1].frames, 45);
}

TEST_F(Replay, AClipGoesOnThroughAnotherSizeAndGpuAndEndsWithItsSource) {
  spec_.sources[0].replay->memory = MemoryKind::pinned;
  callbacks_.on_clip = [this, keep = callbacks_.on_clip](const Clip& saved) {
    EXPECT_EQ(health("door").state, CameraState::ended);
    keep(saved);
  };
  start(2);
  show(1, 3);
  EXPECT_EQ(pipeline_->save_clip("door", options_), 1);
  const std::vector<std::uint8_t> pixels(33 * 17, 4);
  for (const int gpu : {1, 0, Location::host}) {
    pipeline_->feed("door", Frame({PixelFormat::gray8, 33, 17, {{{pixels.data()}}}, {gpu}}), 0.1);
    results("door", ++shown_);
  }
  show(5, 5);
  pipeline_->remove_source("door");
  ASSERT_EQ(clips_.size(), 1U);
  EXPECT_EQ(numbers_in(clips_[0]), (std::vector{1, 2, 3, 4, 4, 4, 5}));
  EXPECT_EQ(account().kind, MemoryKind::pinned);
}

TEST_F(Replay, ASilentCamerasClipEndsAndNoFileIsOverwritten) {
  std::filesystem::create_directory(options_.folder);
  for (int ahead = 0; ahead < 100; ++ahead) {
    const std::time_t time = std::time(nullptr) + ahead;
    std::tm parts{};
    std::ostringstream name;
    name << std::put_time(gmtime_r(&time, &parts), "door_%Y%m%dT%H%M%SZ_1.fwp");
    std::ofstream(options_.folder / name.str()) << 'x';
  }
  start();
  show(1, 3);
  options_.after = 0s;
  pipeline_->save_clip("door", options_);
  EXPECT_EQ(numbers_in(clip(0)), counting(1, 3));
  EXPECT_THAT(clip(0).path.string(), testing::EndsWith("Z_1-2.fwp"));
}

TEST_F(Replay, AFullDiskLosesTheClipAndNothingElse) {
  dogs_ = counting(30, 250);
  start();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{600, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  show(1, 30);
  const Clip lost = clip(0);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  show(31, 250);
  const ReplayHealth figures = finish();
  EXPECT_EQ(std::tuple(lost.path, lost.error.value().code()), std::tuple("", ErrorCode::io));
  EXPECT_EQ(std::tuple(figures.clips_lost, figures.clips_saved, figures.missed),
            std::tuple(1, 1, 0));
  EXPECT_EQ(figures.last_error, lost.error.value().what());
  EXPECT_EQ(numbers_in(clip(1)), counting(166, 250));
}

TEST_F(Replay, StuckPackingHoldsUpNoResultAndIsCounted) {
  codecs_.make_frame_coder = [&] { return barrier_.pass(), nullptr; };
  dogs_ = {250};
  spec_.clips[0].clip.after = 10s;
  start();
  for (int frame = 1; frame <= 300; ++frame) {
    pipeline_->feed("door", numbered_frame(std::min(frame, 255)), frame / 30.0);
    results("door", frame);
  }
  barrier_.open();
  const ReplayHealth figures = finish();
  EXPECT_EQ(std::tuple(figures.packed, figures.missed), std::tuple(256, 44));
  EXPECT_THAT(figures.last_error, HasSubstr("packing cannot keep up"));
  EXPECT_EQ(std::tuple(numbers_in(clip(0)).front(), clip(0).frames, clip(0).missed),
            std::tuple(231, 26, 44));
}

TEST_F(Replay, WithoutMemoryTheFramesAreStillAnswered) {
  dogs_ = {1};
  spec_.sources[0].location = film(9);
  spec_.sources.push_back(spec_.sources[0]);
  spec_.sources[0].replay->budget_bytes = 4000;
  spec_.sources[1].name = "yard";
  spec_.sources[1].replay->budget_bytes = INT64_MAX;
  start();
  pipeline_->wait();
  for (const std::string source : {"door", "yard"}) {
    EXPECT_EQ(numbers(source), counting(1, 9));
    EXPECT_EQ(finish(source).missed, 9);
  }
  ASSERT_EQ(clips_.size(), 2U);
  for (const Clip& lost : clips_)
    EXPECT_THAT(lost.error.value().what(), HasSubstr("replay budget"));
}

TEST_F(Replay, ATimeThatIsGoneIsNotBlamedOnAnEarlierMiss) {
  start();
  const std::vector<std::uint8_t> pixels(1 << 20, 1);
  pipeline_->feed("door", Frame({PixelFormat::gray8, 1024, 1024, {{{pixels.data()}}}}), 0);
  while (health("door").replay.value().missed == 0) std::this_thread::yield();
  ++shown_;
  show(1, 150);
  while (health("door").replay.value().packed < 150) std::this_thread::yield();
  pipeline_->save_clip("door", options_, 0.5);
  finish();
  EXPECT_THAT(clip(0).error.value().what(), HasSubstr("no longer holds that time"));
}

TEST_F(Replay, ALostGpuEndsEveryClip) {
  dogs_ = {5};
  start();
  show(1, 9);
  gpus_[0]->lost = true;
  EXPECT_TRUE(fails(ErrorCode::device_lost, "", [&] {
    feed("door", 10, 10);
    runtime_->health();
    pipeline_->wait();
  }));
  pipeline_->stop();
  EXPECT_EQ(clips_.size(), 1U);
  EXPECT_EQ(account().use.bytes, 0);
}

TEST_F(Replay, ClipsPastTheLimitAreLost) {
  start();
  show(1, 1);
  options_.after = 1h;
  for (int number = 0; number <= limits::open_clips; ++number) {
    options_.name = std::to_string(number);
    pipeline_->save_clip("door", options_);
  }
  EXPECT_EQ(clip(0).error.value().code(), ErrorCode::limit_exceeded);
  EXPECT_EQ(finish().clips_saved, limits::open_clips);
  EXPECT_EQ(pipeline_->save_clip("door", options_), std::nullopt);
}

TEST_F(Replay, ManyCamerasAreSavedAndRemovedAtOnce) {
  const SourceSpec like{
      .location = film(200), .options = {.loop = true}, .replay = spec_.sources[0].replay};
  spec_.sources.clear();
  callbacks_.on_result = [&](const FrameResult& frame) {
    if (frame.picture.index == 20) pipeline_->save_clip(frame.source, options_);
  };
  start(2);
  std::vector<std::jthread> users(6);
  for (std::jthread& user : users) {
    user = std::jthread([&, source = like, name = std::to_string(&user - users.data())]() mutable {
      source.name = name;
      pipeline_->add_source(source);
      results(name, 30);
      pipeline_->remove_source(name);
    });
  }
  users.clear();
  ASSERT_EQ(clips_.size(), 6U);
  for (const Clip& saved : clips_) {
    EXPECT_EQ(numbers_in(saved), counting(6, std::min<int>(51, numbers(saved.source).size())));
  }
}

TEST_F(Replay, MistakesAreRefusedBeforeAnythingRuns) {
  const PipelineSpec right = spec_;
  const auto refuses = [&](std::string_view text) {
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, text, [&] { start(); }));
    spec_ = right;
  };
  spec_.clips[0].classes = {"dgo"};
  refuses("clip 'finder': there is no class 'dgo'");
  spec_.stages[0].classes = {"cat"};
  refuses("which 'finder' does not report");
  spec_.clips[0].stage = "finde";
  refuses("did you mean 'finder'");
  spec_.clips[0].clip.before = 3s;
  refuses("`before` is 3 s, but 'door' keeps 2 s");
  spec_.sources[0].replay->key_interval = 0;
  refuses("the key interval is 0");
  spec_.sources[0].replay.reset();
  refuses("no source has a replay buffer");
  EXPECT_EQ(loaded_batches_, 0);

  spec_.sources.push_back({"yard"});
  start();
  const auto saving = [&](const char* source, const ClipOptions& options) {
    return [=, this] { pipeline_->save_clip(source, options); };
  };
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "no replay buffer", saving("yard", {})));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "`after` is -1 s", saving("door", {.after = -1s})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "null character",
                    saving("door", {.folder = folder_.path() / std::string("a\0b", 3)})));
}

}  // namespace
}  // namespace framewell::test
