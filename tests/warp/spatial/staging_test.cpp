#include "engine/fake_runtime.hpp"
#include "warp/spatial/cpu_kernels.hpp"
#include "warp/spatial/fixture.hpp"
#include "warp/spatial/warper_impl.hpp"

namespace framewell::test {
namespace {

TEST(WarpStaging, CarriesManyChunksAndOutlivesEachFailedAllocation) {
  const Shape shape{9, 150, 301};
  const Tensor input = seen_as(random_tensor(shape, 1), shape, {1, -9, 1350}, 149 * 9);
  const Transform transform{{steps::Rotate{{30}}, steps::Elastic{1, 3}}};
  const Tensor expected = written_by(DataType::float32, shape, [&](const OutputTensor& output) {
    Warper(Runtime({.devices = "cpu"})).warp(transform, input.view(), output);
  });

  const auto ledger = std::make_shared<Ledger>();
  const auto gpu = std::make_shared<FakeGpu>(0, ledger);
  const auto team = std::make_shared<Team>(2);
  std::optional<Warper::Impl> warper(std::in_place, gpu, team,
                                     std::make_unique<warp::CpuKernels>(team));
  std::vector<float> room(2 * element_count(shape));
  const OutputTensor output{DataType::float32, shape, room.data(), {2, 2 * 9 * 301, 2 * 9}};
  const auto work = [&] { warper->warp({&transform, 1}, false, input.view(), output, {}); };
  for (const int allocations : {0, 1, 1, 1, 1, 1}) {
    gpu->allocations_left = allocations;
    EXPECT_TRUE(fails(ErrorCode::out_of_memory, "warp", work));
  }
  gpu->allocations_left = INT64_MAX;
  work();
  EXPECT_EQ(largest_gap(Tensor({output.type, shape, output.data, output.strides}), expected), 0);
  warper.reset();
  const MemoryReport report = ledger->report();
  EXPECT_GT(report.pinned.peak_bytes, 0);
  EXPECT_EQ(report.host.bytes + report.pinned.bytes + report.gpu.bytes, 0);
}

}  // namespace
}  // namespace framewell::test
