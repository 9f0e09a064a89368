#include <dlfcn.h>
#include <sched.h>

#include <map>
#include <thread>

#include <framewell/runtime.hpp>

#include "engine/opened_gpus.hpp"
#include "engine/workers.hpp"
#include "monitor/stand_in.hpp"

namespace framewell::test {
namespace {

using testing::HasSubstr;

/// What the made-up CUDA module's one GPU holds. CUDA calls it 0, and NVML 1.
struct Card {
  ContextState state = ContextState::absent;
  std::int64_t pool = 0;
  std::function<void(std::int64_t)> take;
} card;

class MeteredGpu final : public Device {
 public:
  MeteredGpu(std::shared_ptr<Ledger> accounts, Surroundings around)
      : Device(std::move(accounts), gpu_patience, std::move(around)) {
    const Meter::Ticket measuring = measure(*this, Overhead::context);
    if (std::exchange(card.state, ContextState::in_use) == ContextState::absent) card.take(500);
    pools_ = surroundings().meter->add_pools({[this] { return ledger().report(); },
                                              [] { return card.pool; }, [] { return 7; },
                                              [] { card.take(-std::exchange(card.pool, 0)); }});
  }
  ~MeteredGpu() override { card.state = ContextState::idle; }

  int gpu() const noexcept override { return 0; }
  std::string name() const override { return "metered"; }
  std::unique_ptr<Stream> make_stream() override { return nullptr; }
  std::unique_ptr<Stream> borrow_stream(void* /*handle*/) override { return nullptr; }
  std::unique_ptr<Event> make_event() override { return nullptr; }
  std::optional<int> locate(const void* /*pointer*/) const override { return 0; }
  void attach_decoder(void* /*context*/, Stream& /*stream*/) override {}

 private:
  Meter::Ticket pools_;
};

constexpr CudaModule made_up_module{
    .uuid_of = [](int) -> std::string { return "bbbb"; },
    .open_device = [](int ordinal, std::shared_ptr<Ledger> ledger, const Log&,
                      Surroundings around) -> std::shared_ptr<Device> {
      if (ordinal != 0) throw Error(ErrorCode::device_unavailable, "it does not start");
      return std::make_shared<MeteredGpu>(std::move(ledger), std::move(around));
    },
    .context_state = [](int) { return card.state; },
    .reset_context =
        [](int) {
          card.state = ContextState::absent;
          card.take(-500);
        }};

class OwnMemoryTest : public StandInTest {
 protected:
  void SetUp() override {
    StandInTest::SetUp();
    id = own_id();
    play("gpus 2\n1.uuid GPU-bbbb\n0.cpus 3\n0.Compute " + id + " 999999 -1");
    card = {.take = [this](std::int64_t bytes) {
      held += bytes;
      play(held == 0 ? "1.Compute" : "1.Compute " + id + ' ' + std::to_string(held) + " -1");
    }};
  }

  std::shared_ptr<Device> open(bool pin = true, int ordinal = 0) {
    return gpus.open(made_up_module, ordinal, std::make_shared<Ledger>(), pin, {});
  }

  static void grow_pool(std::int64_t bytes) {
    card.pool += bytes;
    card.take(bytes);
  }

  OpenedGpus gpus;
  std::string id;
  std::int64_t held = 0;
};

TEST_F(OwnMemoryTest, PartsAreMeasuredOnTheGpuWithCudasUuidAndAddUp) {
  const auto gpu = open();
  Meter::Ticket decoder = gpu->surroundings().meter->add_decoder();
  {
    const Meter::Ticket loading = measure(*gpu, Overhead::libraries);
    card.take(30);
    grow_pool(128);
    {
      const Meter::Ticket opening = measure(*gpu, Overhead::decoders);
      card.take(20);
    }
    card.take(4);
  }
  const Buffer weights = gpu->allocate(100, {"net\n", MemoryPurpose::weights});
  const Buffer staging = gpu->allocate_pinned(9, {"net", MemoryPurpose::staging});
  card.take(11);

  const OwnMemory memory = gpus.report().at(0);
  EXPECT_EQ(memory.total, 693);
  EXPECT_EQ(memory.buffers, 100);
  EXPECT_EQ(memory.idle, 28);
  EXPECT_EQ(memory.context, 500);
  EXPECT_EQ(memory.libraries, 34);
  EXPECT_EQ(memory.decoders, 20);
  EXPECT_EQ(memory.unexplained, 11);
  EXPECT_TRUE(memory.pinned == 9 && memory.pinned_idle == 7 && memory.note.empty());
  EXPECT_THAT(to_string(memory), HasSubstr("net?: weights"));

  {
    const Meter::Ticket closing = measure(*gpu, Overhead::decoders);
    card.take(-18);
  }
  decoder.reset();
  EXPECT_EQ(gpus.report().at(0).decoders, 0);
  EXPECT_EQ(gpus.report().at(0).libraries, 36);
}

TEST_F(OwnMemoryTest, WhatRemainsIsShownToBeTheContextUntilItIsReleased) {
  auto gpu = open();
  grow_pool(64);
  gpus.trim();
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "still in use", [&] { gpus.release(); }));
  gpu.reset();
  EXPECT_EQ(noted("start"), noted("shutdown"));
  OwnMemory memory = gpus.report().at(0);
  EXPECT_TRUE(memory.total == 500 && memory.context == 500);
  EXPECT_THAT(memory.note, HasSubstr("release_gpus()"));
  memory = gpus.release().at(0);
  EXPECT_TRUE(memory.total == 0 && memory.context == 0 && memory.unexplained == 0);
  gpu = open();
  EXPECT_EQ(gpus.report().at(0).context, 500);
}

TEST_F(OwnMemoryTest, AnotherLibrarysContextIsNotPassedOffAsMeasured) {
  card.state = ContextState::idle;
  card.take(450);
  auto gpu = open();
  const OwnMemory memory = gpus.report().at(0);
  EXPECT_TRUE(!memory.context && memory.unexplained == 450);
  EXPECT_THAT(memory.note, HasSubstr("Another library made"));
  gpu.reset();
  EXPECT_THAT(gpus.release().at(0).note, HasSubstr("cudaDeviceReset"));
}

TEST_F(OwnMemoryTest, AContextThatAnotherLibraryHasJoinedIsSpared) {
  open();
  card.take(20 << 20);
  EXPECT_THAT(gpus.release().at(0).note, HasSubstr("cudaDeviceReset"));
  // Freeing its buffers does not mean that it has left.
  card.take(-(20 << 20));
  EXPECT_EQ(gpus.release().at(0).total, 500);
}

TEST_F(OwnMemoryTest, AContextIsSparedWhereAnotherCudaRuntimeIsLoaded) {
  open();
  // Any library will do under that name.
  Dl_info any{};
  dladdr(os::find_symbol(library, "nvmlInit_v2"), &any);
  std::filesystem::copy_file(any.dli_fname, folder.path() / "libcudart.so.13");
  void* runtime = dlopen((folder.path() / "libcudart.so.13").c_str(), RTLD_LAZY);
  EXPECT_EQ(gpus.release().at(0).total, 500);
  dlclose(runtime);
}

TEST_F(OwnMemoryTest, UnderTheHostsIdOnlyTheLedgerIsKnown) {
  id = "8000000";
  const auto gpu = open();
  const Buffer weights = gpu->allocate(100, {"net"});
  const OwnMemory memory = gpus.report().at(0);
  EXPECT_FALSE(memory.total || memory.context || memory.libraries || memory.unexplained);
  EXPECT_EQ(memory.buffers, 100);
  EXPECT_THAT(memory.note, HasSubstr("no figure"));
}

TEST_F(OwnMemoryTest, AGpuOpensWithoutNvmlAndAFailedOneLeavesItShutDown) {
  EXPECT_TRUE(fails(ErrorCode::device_unavailable, "does not start", [&] { open(true, 1); }));
  EXPECT_GT(noted("start"), 0);
  EXPECT_EQ(noted("start"), noted("shutdown"));
  play("nvmlInit_v2 18");
  const auto gpu = open();
  EXPECT_THAT(gpus.report().at(0).note, HasSubstr("differ in version"));
}

TEST_F(OwnMemoryTest, ACpuRuntimeLeavesNvmlAlone) {
  const Runtime runtime({.devices = "cpu"});
  trim_memory();
  EXPECT_TRUE(own_memory().empty() && release_gpus().empty());
  EXPECT_EQ(noted("start"), 0);
}

TEST_F(OwnMemoryTest, ThreadsArePinnedOnlyToCpusThatTheyMayUse) {
  const auto cores_when_pinned = [&](bool pin) {
    int cores = 0;
    std::jthread([&] {
      os::pin_thread(open(pin)->surroundings().cpus);
      cores = os::core_count();
    }).join();
    return cores;
  };
  const int all = os::core_count();
  for (const char* mask : {"", "1.cpus", "1.cpus 1023"}) {
    play(mask);
    EXPECT_EQ(cores_when_pinned(true), all) << mask;
  }
  play("1.cpus 1023 " + std::to_string(sched_getcpu()));
  EXPECT_EQ(cores_when_pinned(true), 1);
  EXPECT_EQ(cores_when_pinned(false), all);
  EXPECT_EQ(os::core_count(), all);
}

TEST(Pinning, HoldsForTheThreadsThatServeButNotForCompilers) {
  const int all = os::core_count();
  const auto admission = std::make_shared<Admission>(make_host_device(nullptr), 1);
  const Reporting reporting{std::make_shared<ModelInfo>()};
  const Workers workers(std::make_shared<Dispatcher>(1, admission, reporting), 1, {sched_getcpu()});
  // A thread takes its name once it is pinned.
  std::map<std::string, int> cores;
  while (cores.size() < slots + 2) {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(task.path() / "comm") >> name;
      cpu_set_t allowed{};
      sched_getaffinity(std::stoi(task.path().filename()), sizeof allowed, &allowed);
      if (name.starts_with("fw-") && name != "fw-sampler") cores[name] = CPU_COUNT(&allowed);
    }
  }
  EXPECT_TRUE(cores["fw-slot-0"] == 1 && cores["fw-deadlines"] == 1);
  EXPECT_EQ(cores["fw-compile"], all);
  EXPECT_EQ(os::core_count(), all);
}

TEST_F(OwnMemoryTest, AMigInstanceHasTheCpusOfItsGpu) {
  play("1.uuid GPU-other\n101.uuid MIG-bbbb");
  EXPECT_EQ(open()->surroundings().cpus, std::vector{3});
}

}  // namespace
}  // namespace framewell::test
