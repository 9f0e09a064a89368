#include "cuda/backend/arena.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/ops/machine_code.hpp"
#include "cuda/runtime/replay.hpp"
#include "cuda/runtime/requirements.hpp"

namespace framewell::test {
namespace {

/// Lets the next kernel start, and counts a run only about 10 ms later.
constexpr std::string_view slow_writer = R"(
  await_inputs();
  for (const Int64 start = clock64(); clock64() - start < 20000000;) __nanosleep(1000);
  numbers[0] += 1;)";
/// As some of cuDNN's do, it reads before it waits.
constexpr std::string_view hasty_reader = R"(
  const int seen = numbers[0];
  await_inputs();
  numbers[1] = seen;)";

class OneThreadPlan final : public cuda::Plan {
 public:
  OneThreadPlan(std::string_view body, bool generated, void* numbers, int capability)
      : code_(
            cuda::compile_kernel(
                fmt::format(
                    R"(extern "C" __global__ void step(volatile int* numbers, int, unsigned*) {{{}}})",
                    body),
                capability),
            capability, 1, 0),
        generated_(generated),
        numbers_(numbers) {}

  std::string name() const override { return "one thread"; }
  std::string save() const override { return {}; }
  bool is_generated() const override { return generated_; }
  void enqueue(const cuda::Launch& launch) const override {
    code_.enqueue({.stream = launch.stream, .operands = {&numbers_, 1}}, 1);
  }

 private:
  cuda::MachineCode code_;
  bool generated_;
  void* numbers_;
};

class Fences : public GpuTest {
 protected:
  int capability() const { return cuda::capability_of(gpu->properties()); }

  /// What the reader saw in each of four runs.
  std::vector<int> readings(bool generated_writer, bool generated_reader, bool use_graph) {
    const Buffer numbers = upload<int>({0, 0});
    cuda::Network network{"two steps", gpu, std::make_shared<cuda::LibraryPool>()};
    network.operations.turns = {{0, {}}, {0, {0}}};
    for (const auto& [body, generated] :
         {std::pair(slow_writer, generated_writer), std::pair(hasty_reader, generated_reader)}) {
      network.operations.buckets[1].push_back({std::make_shared<cuda::Plans>(
          1, std::make_shared<OneThreadPlan>(body, generated, numbers.data(), capability()))});
    }
    const cuda::Arena arena(network);
    cuda::Replay replay(
        *gpu, arena.stream(), [&] { arena.enqueue(1); }, use_graph, "", Log());
    std::vector<int> seen;
    for (int run = 0; run < 4; ++run) {
      replay.launch();
      arena.stream().finish();
      seen.push_back(download<int>(numbers)[1]);
    }
    EXPECT_EQ(replay.captured(), use_graph);
    return seen;
  }
};

TEST_F(Fences, ALibrarysKernelSeesAllThatWasWrittenBeforeIt) {
  for (const bool use_graph : {true, false}) {
    for (const bool generated_writer : {true, false}) {
      EXPECT_EQ(readings(generated_writer, false, use_graph), (std::vector{1, 2, 3, 4}));
    }
  }
}

TEST_F(Fences, AGeneratedKernelStartsEarly) {
  if (capability() < 90) GTEST_SKIP() << "no kernel starts early on this GPU";
  for (const bool use_graph : {true, false}) {
    // The first run is never a graph's.
    EXPECT_THAT(readings(true, true, use_graph),
                testing::Not(testing::ElementsAre(testing::_, 2, 3, 4)));
  }
}

}  // namespace
}  // namespace framewell::test
