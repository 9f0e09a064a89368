#include <cmath>
#include <thread>

#include <framewell/limits.hpp>

#include "engine/fake_runtime.hpp"
#include "pipeline/studio.hpp"
#include "video/loopback.hpp"

namespace framewell::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Lifetime = Studio;

TEST_F(Lifetime, ASourcesCallbacksComeInOrder) {
  std::filesystem::create_directory(folder_.path() / "images");
  for (const char* name : {"a", "b", "d"}) {
    write_image(folder_.path() / "images" / (std::string(name) + ".png"),
                Runtime({.devices = "cpu"}).to_rgb(numbered_frame(1)));
  }
  folder_.write("images/c.png", "not a picture");
  spec_.sources = {{"images", folder_.path() / "images"}};
  std::vector<std::string> calls;
  callbacks_ = {[&](const FrameResult& result) { calls.push_back(result.picture.file); },
                [&](const std::string&, const SourceInfo&) { calls.emplace_back("open"); },
                [&](const std::string&, const Error&) { calls.emplace_back("error"); },
                [&](const std::string&) { calls.emplace_back("end"); }};
  start();
  pipeline_->wait();
  EXPECT_THAT(calls, ElementsAre("open", "a.png", "b.png", "error", "d.png", "end"));

  calls.clear();
  pipeline_->add_source({.location = folder_.path() / "absent.mp4"});
  pipeline_->wait();
  EXPECT_THAT(calls, ElementsAre("error", "end"));
}

TEST_F(Lifetime, AnAbsentCameraIsTriedAgainWhileOthersGoOn) {
  const Port refusing;
  const std::string name = "rtsp://" + refusing.address() + "/live";
  std::promise<void> tried_thrice;
  int tries = 0;
  callbacks_.on_error = [&](const std::string& source, const Error&) {
    EXPECT_EQ(source, name);
    if (++tries == 3) tried_thrice.set_value();
  };
  spec_.sources = {{"", name, {.max_backoff = 10ms}}, {"file", film(20)}};
  start();
  ASSERT_EQ(tried_thrice.get_future().wait_for(60s), std::future_status::ready);
  results("file", 20);
  EXPECT_EQ(health(name).state, CameraState::connecting);
  pipeline_->remove_source(name);
  EXPECT_TRUE(pipeline_->wait());
}

TEST_F(Lifetime, RemovedSourcesLeaveNothingBehind) {
  const std::string endless = film(5);
  spec_.sources.clear();
  start();
  for (int round = 1; round <= 30; ++round) {
    const Frame frame = numbered_frame(round);
    pipeline_->add_source({"door"});
    pipeline_->add_source({"loop", endless, {.realtime = round % 2 == 0, .loop = true}});
    pipeline_->feed("door", frame);
    pipeline_->remove_source("door");
    pipeline_->remove_source("loop");
    ASSERT_EQ(numbers("door").size(), round + 0U);
    ASSERT_EQ(frame.owner().use_count(), 1);
    ASSERT_THAT(runtime_->health().cameras, IsEmpty());
  }
  EXPECT_TRUE(pipeline_->wait(0s));
}

TEST_F(Lifetime, ASourceMayBeRemovedWhileItIsFed) {
  spec_.sources.clear();
  start();
  std::jthread feeder([&](const std::stop_token& token) {
    while (!token.stop_requested()) {
      try {
        pipeline_->feed("door", numbered_frame(1));
      } catch (const Error& error) {
        EXPECT_STREQ(error.what(), "there is no source 'door'");
      }
      std::this_thread::yield();
    }
  });
  for (int round = 0; round < 20; ++round) {
    const int before = static_cast<int>(numbers("door").size());
    pipeline_->add_source({"door"});
    results("door", before + 1);
    pipeline_->remove_source("door");
  }
}

TEST_F(Lifetime, CallbacksMayAddAndRemoveSourcesButNotWait) {
  const std::string file = film(3);
  int ends = 0;
  callbacks_.on_result = [&](const FrameResult& result) {
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, "cannot wait", [&] { pipeline_->wait(); }));
    if (result.source == "door") pipeline_->remove_source("door");
  };
  callbacks_.on_end = [&](const std::string&) {
    if (++ends <= 3) pipeline_->add_source({"file", file});
  };
  start();
  EXPECT_FALSE(pipeline_->wait(1ms));
  feed("door", 1, 1);
  pipeline_->wait();
  EXPECT_THAT(numbers("file"), ElementsAre(1, 2, 3, 1, 2, 3, 1, 2, 3));
}

TEST_F(Lifetime, ACallbackMayStopIt) {
  callbacks_.on_result = [&](const FrameResult&) { pipeline_->stop(); };
  callbacks_.on_error = [](const std::string&, const Error& error) { FAIL() << error.what(); };
  start();
  pipeline_->add_source({"loop", film(5), {.loop = true}});
  EXPECT_TRUE(pipeline_->wait());
  EXPECT_FALSE(pipeline_->feed("door", numbered_frame(1)));
  EXPECT_TRUE(fails(ErrorCode::cancelled, "stopped", [&] { pipeline_->add_source({"late"}); }));
}

TEST_F(Lifetime, ACallbackMayDestroyIt) {
  start();
  std::promise<void> freed;
  {
    // The callbacks are the last thing that a pipeline lets go.
    const std::shared_ptr<void> token(nullptr, [&](void*) { freed.set_value(); });
    const auto own = std::make_shared<std::optional<Pipeline>>();
    own->emplace(*runtime_, spec_, PipelineCallbacks{[this, own, token](const FrameResult&) {
      barrier_.pass();
      own->reset();
    }});
    (*own)->feed("door", numbered_frame(1));
  }
  barrier_.open();
  EXPECT_EQ(freed.get_future().wait_for(60s), std::future_status::ready);
}

TEST_F(Lifetime, WhatACallbackThrowsStopsItAndIsThrownByWait) {
  int calls = 0;
  callbacks_.on_result = [&](const FrameResult&) {
    throw std::range_error(std::to_string(++calls));
  };
  start();
  pipeline_->add_source({"loop", film(5), {.loop = true}});
  EXPECT_THROW(pipeline_->wait(), std::range_error);
  pipeline_->stop();
  EXPECT_EQ(calls, 1);
}

TEST_F(Lifetime, ALostGpuStopsEverything) {
  finder_ = [&](const FrameJob&) {
    barrier_.pass();
    throw Error(ErrorCode::device_lost, "an illegal address");
  };
  start();
  pipeline_->add_source({"loop", film(5), {.loop = true}});
  feed("door", 1, 50);
  barrier_.open();
  EXPECT_TRUE(fails(ErrorCode::device_lost, "illegal address", [&] { pipeline_->wait(); }));
  EXPECT_TRUE(fails(ErrorCode::device_lost, "illegal address", [&] { feed("door", 1, 1); }));
  pipeline_->stop();
  EXPECT_THAT(numbers("door"), IsEmpty());
  EXPECT_EQ(health("loop").state, CameraState::ended);
}

TEST_F(Lifetime, AGpuThatIsLostWhileNoFrameComesStopsItToo) {
  start(2);
  gpus_[1]->lost = true;
  EXPECT_TRUE(fails(ErrorCode::device_lost, "GPU 1 is lost",
                    [&] { pipeline_->wait(std::chrono::seconds(30)); }));
}

TEST_F(Lifetime, WrongCallsAreRefusedWithTheirCause) {
  start();
  pipeline_->add_source({"loop", film(5), {.realtime = true, .loop = true}});
  const Frame frame = numbered_frame(1);
  const auto refused = [](std::string_view text, const std::function<void()>& call) {
    return fails(ErrorCode::invalid_argument, text, call);
  };
  EXPECT_TRUE(refused("did you mean 'door'?", [&] { pipeline_->feed("dor", frame); }));
  EXPECT_TRUE(refused("did you mean 'door'?", [&] { pipeline_->remove_source("doo"); }));
  EXPECT_TRUE(refused("did you mean 'namer'?", [&] { pipeline_->engine("name"); }));
  EXPECT_TRUE(refused("reads its own frames", [&] { pipeline_->feed("loop", frame); }));
  EXPECT_TRUE(refused("empty", [&] { pipeline_->feed("door", Frame()); }));
  EXPECT_TRUE(refused("finite", [&] { pipeline_->feed("door", frame, HUGE_VAL); }));
  EXPECT_TRUE(refused("already", [&] { pipeline_->add_source({"door"}); }));
  for (int i = 2; i < limits::sources; ++i) pipeline_->add_source({std::to_string(i)});
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "1024", [&] { pipeline_->add_source({"more"}); }));
}

}  // namespace
}  // namespace framewell::test
