#include <malloc.h>
#include <pthread.h>

#include <atomic>
#include <cmath>
#include <future>
#include <set>
#include <thread>

#include "capi/fixture.hpp"

namespace framewell::test {
namespace {

using testing::AnyOf;

std::int64_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// A joined thread leaves the list a moment later.
bool threads_return_to(std::int64_t count) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (entries_in("/proc/self/task") > count && std::chrono::steady_clock::now() < end)
    std::this_thread::yield();
  return entries_in("/proc/self/task") <= count;
}

/// The sum of a key's values.
std::int64_t total_of(const std::string& json, const std::string& key) {
  std::int64_t sum = 0;
  for (std::size_t at = 0; (at = json.find('"' + key + "\":", at)) != std::string::npos; ++at) {
    sum += std::stoll(json.substr(at + key.size() + 3, 20));
  }
  return sum;
}

/// Leaves a handle of every kind that a runtime has, with work under way.
std::vector<fw_handle> abandoned_run(const Rig& rig) {
  const fw_runtime runtime = rig.runtime;
  const std::string images = rig.images(2);
  const std::string packed = rig.folder.path() / "a.fwp";
  const auto large = sized(fw_frame_info{.format = FW_FORMAT_RGB, .width = 2048, .height = 2048});
  const auto scalar = sized<fw_tensor_info>();
  const auto options = sized(fw_pipeline_options{.queue_length = 2, .keep_frames = 1});
  const auto two_threads = sized(fw_warper_options{.threads = 2});
  const fw_engine engine = rig.detector();
  const fw_frame frame = rig.grey(200);
  const fw_packer packer = made(fw_packer_open, runtime, nullptr);
  const fw_pack_writer writer = made(fw_pack_writer_open, packer, packed.c_str(), nullptr, nullptr);
  must(fw_pack_writer_add_frames, writer, &frame, 1);
  const fw_pipeline pipeline =
      made(fw_pipeline_open, runtime, rig.pipeline_file().c_str(), &options);
  must(fw_pipeline_add_source, pipeline, "file", images.c_str(), "loop = true");
  must(fw_pipeline_add_source, pipeline, "camera", images.c_str(),
       "loop = true; realtime = true; replay_budget = 8MiB");
  fw_result polled = 0;
  must(fw_pipeline_poll, pipeline, patience_ms, &polled, nullptr);
  return {engine,
          frame,
          packer,
          writer,
          pipeline,
          polled,
          made(fw_frame_copy, runtime, &large, Bytes(12 << 20).data(), 12 << 20),
          made(fw_tensor_copy, runtime, "x", &scalar, &scalar, 4),
          made(fw_pipeline_engine, pipeline, "pets"),
          made(fw_source_open, runtime, images.c_str(), nullptr),
          made(fw_transform_open, runtime, nullptr, 0),
          made(fw_warper_open, runtime, &two_threads),
          made(fw_pack_reader_open, packer, packed.c_str()),
          made(fw_engine_submit, engine, frame, nullptr)};
}

TEST_P(OnDevice, ClosingFreesAllThatAnAbortedRunLeft) {
  // The first run starts what the libraries keep for the whole process.
  abandoned_run(*this);
  must(fw_close, runtime);
  const std::int64_t threads = entries_in("/proc/self/task");
  const std::int64_t files = entries_in("/proc/self/fd");
  const auto heap = [] {
    return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const std::int64_t heap_before = heap();
  for (const bool handle_is_lost : {false, true}) {
    open(GetParam());
    const std::vector<fw_handle> handles = abandoned_run(*this);
    EXPECT_GT(entries_in("/proc/self/task"), threads);
    EXPECT_EQ(handle_is_lost ? fw_close_all(nullptr) : fw_close(runtime, nullptr), FW_OK);
    for (const fw_handle handle : handles) EXPECT_TRUE(attempt(fw_close, handle).is(FW_BAD_HANDLE));
    EXPECT_TRUE(threads_return_to(threads));
    EXPECT_EQ(entries_in("/proc/self/fd"), files);
    // On a GPU the large frame is not on the heap, and the report below tells.
    EXPECT_LT(on_gpu() ? 0 : heap() - heap_before, 4 << 20);
  }
  const std::string own = whole_text(fw_own_memory);
  EXPECT_TRUE(own != "[]" || !on_gpu());
  EXPECT_EQ(total_of(own, "buffers_bytes") + total_of(own, "pinned_bytes"), 0) << own;
  EXPECT_EQ(fw_release_gpus(nullptr), FW_OK);
}

TEST_P(OnDevice, TheLedgerIsBackAtItsBaselineOnceEachHandleIsClosed) {
  // A pool keeps the buffers of the runtime's own copies for the next ones.
  const auto of_others = [&] {
    const std::string ledger = text_from(fw_runtime_memory, runtime);
    std::int64_t bytes = 0;
    for (std::size_t at = ledger.find("accounts");
         (at = ledger.find('{', at + 1)) != std::string::npos;) {
      const std::string account = ledger.substr(at, ledger.find('}', at) - at);
      if (account.find(R"("owner":"runtime")") == std::string::npos)
        bytes += total_of(account, "bytes");
    }
    return bytes;
  };
  const std::int64_t baseline = of_others();
  const std::vector<fw_handle> handles = abandoned_run(*this);
  EXPECT_GT(of_others(), baseline);
  for (const fw_handle handle : handles) must(fw_close, handle);
  EXPECT_EQ(of_others(), baseline) << text_from(fw_runtime_memory, runtime);
}

TEST_F(OnCpu, AHandleIsNeverUsedAgainAndOtherRuntimesStay) {
  const fw_runtime other = made(fw_runtime_open, "device = cpu");
  std::set<fw_handle> seen;
  for (int round = 0; round < 1000; ++round) {
    const fw_frame frame = grey(0);
    ASSERT_TRUE(seen.insert(frame).second);
    must(fw_close, frame);
  }
  const fw_frame kept = grey(5);
  must(fw_close, other);
  must(fw_close, 0);
  EXPECT_TRUE(attempt(fw_close, other).is(FW_BAD_HANDLE, "has been closed"));
  EXPECT_TRUE(attempt(fw_close, kept + 1).is(FW_BAD_HANDLE));
  EXPECT_EQ(pixels(kept), Bytes(3072, 5));
}

TEST_F(OnCpu, ClosingWakesEveryWait) {
  const fw_pipeline pipeline =
      made(fw_pipeline_open, runtime, pipeline_file("[sources]\ndoor = { feed = true }").c_str(),
           nullptr);
  const fw_source camera =
      made(fw_source_open, runtime, images(1).c_str(), "loop = true; realtime = true");
  const std::vector<std::function<fw_status(fw_handle*)>> waits{
      [&](fw_handle* out) { return fw_pipeline_poll(pipeline, FW_FOREVER, out, nullptr, nullptr); },
      [&](fw_handle* out) { return fw_source_read(camera, out, nullptr); },
      [&](fw_handle*) {
        return fw_pipeline_poll_event(pipeline, INT64_MAX, nullptr, 0, nullptr, nullptr, nullptr);
      },
      [&](fw_handle*) {
        return fw_runtime_poll_event(runtime, FW_FOREVER, nullptr, 0, nullptr, nullptr, nullptr);
      },
      [&](fw_handle*) {
        return fw_runtime_poll_log(runtime, FW_FOREVER, nullptr, 0, nullptr, nullptr, nullptr);
      }};
  std::vector<std::future<fw_status>> outcomes;
  outcomes.reserve(waits.size());
  for (const auto& wait : waits) {
    outcomes.push_back(std::async(std::launch::async, [&wait] {
      fw_handle out = 0;
      fw_status status = FW_OK;
      while (status == FW_OK) status = wait(&out);
      return status;
    }));
  }
  EXPECT_EQ(outcomes.back().wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  must(fw_close, runtime);
  for (auto& outcome : outcomes) EXPECT_THAT(outcome.get(), AnyOf(FW_CANCELLED, FW_BAD_HANDLE));
}

TEST_F(OnCpu, AThreadThatIsCancelledEndsItsCallFirst) {
  fw_status status = FW_OK;
  int state = PTHREAD_CANCEL_DISABLE;
  std::thread([&] {
    pthread_cancel(pthread_self());
    status = fw_runtime_poll_event(runtime, 1, nullptr, 0, nullptr, nullptr, nullptr);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  }).join();
  EXPECT_EQ(status, FW_TIMEOUT);
  EXPECT_EQ(state, PTHREAD_CANCEL_ENABLE);
}

TEST_P(OnDevice, ManyThreadsGetTheirOwnAnswersAndMessagesUntilTheClose) {
  for (int round = 0; round < 4; ++round) {
    if (round > 0) open(GetParam());
    const fw_engine engine = detector();
    std::atomic<int> answers = 0;
    const auto work = [&](int level) {
      const Bytes levels(3072, level);
      const std::string mistake = "top_k = x" + std::to_string(level);
      fw_frame frame = 0;
      fw_result result = 0;
      auto best = sized<fw_finding>();
      Outcome last;
      const auto went = [&](Outcome outcome) {
        return (last = std::move(outcome)).status == FW_OK;
      };
      while (went(attempt(fw_frame_copy, runtime, &rgb_32, levels.data(), 3072, &frame)) &&
             went(attempt((level % 2 ? fw_engine_infer : fw_engine_submit), engine, frame,
                          "classes = 1", &result)) &&
             went(attempt(fw_result_wait, result, FW_FOREVER)) &&
             went(attempt(fw_result_findings, result, &best, 1, nullptr)) &&
             went(attempt(fw_close, result))) {
        EXPECT_NEAR(best.score, level / 255.0, 0.005);
        ++answers;
        last = attempt(fw_engine_submit, engine, frame, mistake.c_str(), &result);
        if (!last.is(FW_INVALID_ARGUMENT, mistake) || !went(attempt(fw_close, frame))) break;
      }
      EXPECT_TRUE(last.is(FW_BAD_HANDLE) || last.is(FW_CANCELLED)) << last.message;
      answers += 100;
    };
    std::vector<std::jthread> threads;
    threads.reserve(17);
    for (int thread = 0; thread < 16; ++thread) threads.emplace_back(work, 100 + 7 * thread);
    while (answers < 100) std::this_thread::yield();
    // Two closings at once, of a part and of the whole.
    threads.emplace_back([&] { fw_close(engine, nullptr); });
    EXPECT_EQ(round % 2 == 0 ? fw_close(runtime, nullptr) : fw_close_all(nullptr), FW_OK);
  }
}

TEST(Exit, IsCleanWithIdleHandlesStillOpen) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [] {
    static Rig& rig = *new Rig;
    rig.open("cpu");
    made(fw_engine_infer, rig.detector(), rig.grey(0), nullptr);
    std::filesystem::remove_all(rig.folder.path());
    std::exit(7);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace framewell::test
