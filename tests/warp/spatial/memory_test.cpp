#include <cstdlib>
#include <numeric>
#include <thread>

#include "warp/spatial/fixture.hpp"
#include "warp/spatial/random.hpp"

namespace framewell::test {
namespace {

using namespace steps;

TEST_P(Warping, ScratchIsInTheLedgerAndIsAllocatedOnce) {
  const Tensor input = random_tensor({8, 20, 24}, 1);
  const auto work = [&](std::uint64_t seed) {
    warped({{Elastic{2, 9, seed}}}, input, {Interpolation::cubic});
    coordinates({{Elastic{3, 9, seed}}}, input.shape());
    const MemoryReport report = runtime->memory();
    return report.host.allocations + report.pinned.allocations + report.gpu.allocations;
  };
  const auto held = [&] {
    std::int64_t bytes = 0;
    for (const MemoryAccount& account : runtime->memory().accounts) {
      if (account.owner == "warp") bytes += account.use.bytes;
    }
    return bytes;
  };
  const std::int64_t allocations = work(0);
  EXPECT_EQ(work(1), allocations);
  EXPECT_GE(held(), 4 * std::ssize(input.bytes()));
  warper.reset();
  EXPECT_EQ(held(), 0);
}

TEST_P(Warping, ThreadsShareAWarper) {
  const Tensor input = random_tensor({30, 200}, 2);
  const auto work = [&](std::uint64_t seed) {
    return warped({{Elastic{2, 9, seed}}}, input, {Interpolation::cubic});
  };
  std::vector<Tensor> results(6);
  {
    std::vector<std::jthread> threads(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      threads[i] = std::jthread([&, i] { results[i] = work(i); });
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) EXPECT_EQ(largest_gap(results[i], work(i)), 0);
}

constexpr std::int64_t huge_side = 1300, huge_voxels = huge_side * huge_side * huge_side;
const Shape huge_shape(3, huge_side);

/// Zeros, whose pages cost nothing until they are touched.
std::shared_ptr<std::uint8_t[]> huge_volume() {
  return {static_cast<std::uint8_t*>(std::calloc(huge_voxels, 1)), std::free};
}

TEST(HugeVolume, IsReadPastTwoToThe31) {
  const auto volume = huge_volume();
  volume[huge_voxels - 1] = 80;
  const Transform corner{{Translate{{0.5, 0.5, 0.5}}, Patch{{1, 1, 1}, Shape(3, huge_side - 1)}}};
  float value = 0;
  Warper(Runtime({.devices = "cpu"}))
      .warp(corner, {DataType::uint8, huge_shape, volume.get()},
            {.shape = {1, 1, 1}, .data = &value});
  EXPECT_EQ(value, 10);
}

// It takes 22 GB on the CPU and 58 GB on a GPU. Run it with --gtest_also_run_disabled_tests.
TEST_P(Warping, DISABLED_AVolumePastTwoToThe31IsWarpedWhole) {
  const auto input = huge_volume(), output = huge_volume();
  std::vector<std::uint8_t> row(huge_side);
  std::iota(row.begin(), row.end(), 0);
  for (std::int64_t at = 0; at < huge_voxels; at += huge_side) {
    std::copy(row.begin(), row.end(), &input[at]);
    input[at] = warp::random_bits(1, at);
  }
  const auto expect = [&](const Transform& transform, Interpolation kind, const auto& source_of) {
    warper->warp(transform, {DataType::uint8, huge_shape, input.get()},
                 {DataType::uint8, huge_shape, output.get()}, {kind, BorderMode::nearest});
    for (std::int64_t at = huge_voxels - huge_side; at >= 0; at -= 13 * huge_side) {
      ASSERT_EQ(output[at], input[source_of(at)]) << at;
      ASSERT_EQ(output[at + 777], input[source_of(at + 777)]) << at;
    }
  };
  constexpr std::int64_t slice = huge_side * huge_side;
  const auto flipped = [](std::int64_t at) {
    return (huge_side - 1 - at / slice) * slice + at % slice;
  };
  expect({{Flip{0}}}, Interpolation::linear, flipped);
  expect({}, Interpolation::cubic, [](std::int64_t at) { return at; });
  if (GetParam() == "cpu") return;
  expect({{Elastic{.alpha = 1}}}, Interpolation::nearest, [](std::int64_t at) {
    std::int64_t source = 0;
    for (std::int64_t axis = 0, stride = slice; axis < 3; ++axis, stride /= huge_side) {
      const std::int64_t shift =
          std::lround(warp::noise_at(warp::noise_key(0), axis * huge_voxels + at));
      source +=
          std::clamp<std::int64_t>(at / stride % huge_side + shift, 0, huge_side - 1) * stride;
    }
    return source;
  });
}

}  // namespace
}  // namespace framewell::test
