#include <cmath>
#include <thread>

#include "capi/fixture.hpp"

namespace framewell::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

fw_result next_result(fw_pipeline pipeline, std::int64_t* dropped = nullptr) {
  fw_result result = 0;
  must(fw_pipeline_poll, pipeline, patience_ms, &result, dropped);
  return result;
}

std::string next_event(fw_pipeline pipeline) {
  return whole_text([&](char* json, int64_t capacity, int64_t* needed, fw_error* error) {
    return fw_pipeline_poll_event(pipeline, patience_ms, json, capacity, needed, nullptr, error);
  });
}

fw_result_info described(fw_result result) {
  auto info = sized<fw_result_info>();
  must(fw_result_describe, result, &info);
  return info;
}

void wait_for_answers(fw_runtime runtime, int count) {
  const std::string wanted = R"("reconnections":0,"answered":)" + std::to_string(count) + ',';
  while (text_from(fw_runtime_health, runtime).find(wanted) == std::string::npos)
    std::this_thread::yield();
}

TEST_P(OnDevice, AFilesResultsWaitForTheirPollAndHoldTheirStages) {
  images(20);
  const auto options = sized(fw_pipeline_options{.queue_length = 1, .keep_frames = 1});
  const fw_pipeline pipeline = made(fw_pipeline_open, runtime,
                                    pipeline_file("[sources]\nyard = 'images'").c_str(), &options);
  fw_result result = 0;
  std::int64_t dropped = -1;
  for (int index = 0; index < 20; ++index) {
    result = next_result(pipeline, &dropped);
    EXPECT_EQ(described(result).index, index);
    EXPECT_EQ(pixels(made(fw_result_frame, result)), Bytes(3072, 200 + index));
  }
  EXPECT_EQ(dropped, 0);
  fw_result part = 0;
  EXPECT_TRUE(attempt(fw_pipeline_poll, pipeline, FW_FOREVER, &part, nullptr).is(FW_END));
  EXPECT_THAT(next_event(pipeline), StartsWith(R"({"event":"open","source":"yard","info":{)"));
  EXPECT_EQ(next_event(pipeline), R"({"event":"end","source":"yard"})");
  must(fw_close, pipeline);

  EXPECT_EQ(text_from(fw_result_source, result), "yard");
  EXPECT_THAT(text_from(fw_result_json, result),
              StartsWith(R"({"source":"yard","file":"119.png","frame":19,)"));
  EXPECT_EQ(findings(result).at(0).track,
            findings(made(fw_result_stage, result, -1, "pets")).at(0).track);
  EXPECT_GE(findings(result).at(0).track, 0);
  EXPECT_THAT(text_from(fw_result_json, made(fw_result_stage, result, 0, "colours")),
              StartsWith(R"({"embedding":[0.57)"));
  EXPECT_TRUE(attempt(fw_result_stage, result, 0, "pets", &part).is(FW_END));
  EXPECT_TRUE(attempt(fw_result_stage, result, 9, "colours", &part)
                  .is(FW_INVALID_ARGUMENT, "no finding 9"));
}

TEST_F(OnCpu, ACamerasOldestResultsGiveWayAndAreCounted) {
  const auto options = sized(fw_pipeline_options{.queue_length = 2});
  const fw_pipeline pipeline =
      made(fw_pipeline_open, runtime, pipeline_file("[sources]\ndoor = { feed = true }").c_str(),
           &options);
  fw_result result = 0;
  EXPECT_TRUE(attempt(fw_pipeline_poll, pipeline, 1, &result, nullptr).is(FW_TIMEOUT));
  for (int index = 0; index < 5; ++index) {
    must(fw_pipeline_feed, pipeline, "door", grey(255), index / 2.0);
    wait_for_answers(runtime, index + 1);
  }
  must(fw_pipeline_stop, pipeline);
  EXPECT_TRUE(attempt(fw_pipeline_feed, pipeline, "door", grey(0), NAN).is(FW_END));
  std::int64_t dropped = 0;
  result = next_result(pipeline, &dropped);
  EXPECT_EQ(dropped, 3);
  const fw_result_info info = described(result);
  EXPECT_TRUE(info.index == 3 && info.time == 1.5 && info.width == 32 && info.height == 32);
  fw_frame frame = 0;
  EXPECT_TRUE(attempt(fw_result_frame, result, &frame).is(FW_INVALID_ARGUMENT, "keep_frames"));
  EXPECT_EQ(described(next_result(pipeline)).index, 4);
}

TEST_F(OnCpu, TheThreadThatPollsCanEndAFileWhoseQueueIsFull) {
  const std::string location = images(2);
  const auto options = sized(fw_pipeline_options{.queue_length = 1});
  for (const std::string_view how : {"remove", "stop", "close"}) {
    const fw_pipeline pipeline = made(fw_pipeline_open, runtime, pipeline_file().c_str(), &options);
    must(fw_pipeline_add_source, pipeline, "yard", location.c_str(), "loop = true");
    wait_for_answers(runtime, 2);
    if (how == "remove") must(fw_pipeline_remove_source, pipeline, "yard");
    if (how == "stop") must(fw_pipeline_stop, pipeline);
    fw_result result = 0;
    std::int64_t taken = 0;
    while (fw_pipeline_poll(pipeline, 0, &result, nullptr, nullptr) == FW_OK && how != "close") {
      EXPECT_EQ(described(result).index, taken++);
    }
    EXPECT_TRUE(how == "close" || taken >= 2);
    must(fw_close, pipeline);
  }
}

TEST_F(OnCpu, ASourcesFailureIsAnEvent) {
  const fw_pipeline pipeline = made(fw_pipeline_open, runtime, pipeline_file().c_str(), nullptr);
  must(fw_pipeline_add_source, pipeline, nullptr, "absent.mp4", nullptr);
  EXPECT_THAT(
      next_event(pipeline),
      StartsWith(
          R"({"event":"error","source":"absent.mp4","error":"unreadable_source","message":")"));
}

TEST_P(OnDevice, AClipOfFedFramesIsSavedWithoutLoss) {
  const fw_pipeline pipeline = made(fw_pipeline_open, runtime, pipeline_file().c_str(), nullptr);
  must(fw_pipeline_add_source, pipeline, "door", nullptr, "replay = 5; replay_budget = 8MiB");
  const Bytes picture = noise(3072, 1);
  must(fw_pipeline_feed, pipeline, "door",
       made(fw_frame_borrow, runtime, &rgb_32, picture.data(), 3072), 0);
  next_result(pipeline);
  const std::filesystem::path clips = folder.path() / "clips";
  std::int64_t id = 0;
  must(fw_pipeline_save_clip, pipeline, "door", NAN,
       ("name = bell; folder = " + clips.string()).c_str(), &id);
  must(fw_pipeline_stop, pipeline);
  EXPECT_EQ(id, 1);
  EXPECT_THAT(
      next_event(pipeline),
      StartsWith(
          R"({"event":"clip","source":"door","clip":{"source":"door","name":"bell","id":1,)"));
  EXPECT_THAT(text_from(fw_runtime_health, runtime), HasSubstr(R"("clips_saved":1,)"));
  const fw_source clip = made(fw_source_open, runtime,
                              std::filesystem::directory_iterator(clips)->path().c_str(), nullptr);
  EXPECT_EQ(pixels(made(fw_source_read, clip)), picture);
}

TEST_F(OnCpu, AHealthEventIsPolledAndLogged) {
  runtime = made(fw_runtime_open, "device = cpu; camera_gap = 0.001");
  const fw_pipeline pipeline =
      made(fw_pipeline_open, runtime, pipeline_file("[sources]\ndoor = { feed = true }").c_str(),
           nullptr);
  must(fw_pipeline_feed, pipeline, "door", grey(0), NAN);
  const auto next = [&](auto poll) {
    return whole_text([&](char* text, int64_t capacity, int64_t* needed, fw_error* error) {
      return poll(runtime, patience_ms, text, capacity, needed, nullptr, error);
    });
  };
  EXPECT_THAT(next(fw_runtime_poll_event), StartsWith(R"({"kind":"camera_gap","subject":"door",)"));
  EXPECT_THAT(next(fw_runtime_poll_log), AllOf(StartsWith("warning: "), HasSubstr("door")));
}

}  // namespace
}  // namespace framewell::test
