#include <future>

#include "health/rig.hpp"
#include "monitor/stand_in.hpp"

namespace framewell::test {
namespace {

using GaugesTest = StandInTest;

std::optional<double> held(health::Gauges& gauges, health::Resource resource,
                           const std::vector<DeviceHealth>& devices = {}) {
  for (const health::Holding& holding : gauges.holdings(devices)) {
    if (holding.resource == resource) return holding.amount;
  }
  return std::nullopt;
}

TEST_F(GaugesTest, FollowThisProcess) {
  using enum health::Resource;
  const auto gauges = health::make_system_gauges();
  const double files = held(*gauges, open_files).value();
  const std::ifstream file("/dev/null");
  EXPECT_EQ(held(*gauges, open_files), files + 1);

  const double bytes = held(*gauges, host_memory).value();
  const std::string block(32 << 20, 'x');
  EXPECT_GT(held(*gauges, host_memory), bytes + 0.9 * static_cast<double>(block.size()));

  const double count = held(*gauges, threads).value();
  EXPECT_GT(std::async(std::launch::async, [&] { return held(*gauges, threads); }).get(), count);
}

TEST_F(GaugesTest, NeverStartNvmlForTheHost) {
  const auto gauges = health::make_system_gauges();
  EXPECT_EQ(held(*gauges, health::Resource::gpu_memory, {{.name = "CPU"}}), std::nullopt);
  EXPECT_FALSE(gauges->status({.name = "CPU"}));
  EXPECT_EQ(noted("start"), 0);
}

TEST_F(GaugesTest, FindAGpuByItsUuidAndStartNvmlOnceForIt) {
  play("gpus 2\n0.celsius 30\n1.uuid GPU-bbbb\n1.celsius 88");
  play("1.Compute " + own_id() + " 5242880 -1");
  const auto gauges = health::make_system_gauges();
  const DeviceHealth device{.gpu = 0, .uuid = "bbbb"};
  EXPECT_EQ(gauges->status(device).value().celsius, 88);
  EXPECT_EQ(held(*gauges, health::Resource::gpu_memory, {device}), 5 << 20);
  EXPECT_EQ(noted("start"), 1);
}

TEST_F(GaugesTest, DoWithoutAGpuThatNvmlLacks) {
  const auto gauges = health::make_system_gauges();
  const DeviceHealth device{.gpu = 0, .uuid = "cccc"};
  EXPECT_FALSE(gauges->status(device));
  EXPECT_EQ(held(*gauges, health::Resource::gpu_memory, {device}), std::nullopt);
  EXPECT_EQ(noted("start"), 1);
}

}  // namespace
}  // namespace framewell::test
