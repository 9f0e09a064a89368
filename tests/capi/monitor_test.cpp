#include <framewell/json.hpp>

#include "capi/fixture.hpp"
#include "monitor/stand_in.hpp"

namespace framewell::test {
namespace {

using MonitorInC = StandInTest;

TEST_F(MonitorInC, GivesFiguresAndTheJsonOfTheCommand) {
  play("0.memory 60000000000 100 300\n0.use 11 12\n0.milliwatts 70500\n0.Compute " + own_id() +
       " 200 -1");
  const fw_monitor monitor = made(fw_monitor_open, nullptr);
  fw_snapshot snapshot = made(fw_monitor_snapshot, monitor);
  auto gpu = sized<fw_gpu>();
  must(fw_snapshot_gpus, snapshot, &gpu, 1, nullptr);
  EXPECT_THAT(gpu, testing::FieldsAre(sizeof gpu, 60'000'000'000, 100, 300, 59'999'999'600, 70.5, 0,
                                      11, 12, -1, -1, -1, 1, testing::StrEq("Test GPU"),
                                      testing::StrEq("GPU-aaaa"), testing::StrEq("")));
  auto process = sized<fw_process>();
  must(fw_snapshot_processes, snapshot, &process, 1, nullptr);
  EXPECT_TRUE(process.id == getpid() && process.memory_bytes == 200 && process.gpu == 0);
  EXPECT_THAT(process.command, testing::HasSubstr("capi_test"));
  const auto after_time = [](const std::string& json) { return json.substr(json.find(',')); };
  EXPECT_EQ(after_time(text_from(fw_snapshot_json, snapshot)),
            after_time(to_json(Monitor().snapshot())));
  EXPECT_TRUE(attempt(fw_monitor_poll, monitor, 0, &snapshot, nullptr)
                  .is(FW_INVALID_ARGUMENT, "no interval"));
  must(fw_close, monitor);
}

TEST_F(MonitorInC, SamplesThatAreNotPolledGiveWayAndAreCounted) {
  auto options = sized(fw_monitor_options{.interval_ms = -2});
  fw_monitor monitor = 0;
  EXPECT_TRUE(attempt(fw_monitor_open, &options, &monitor).is(FW_INVALID_ARGUMENT, "-2"));
  options.interval_ms = 1;
  monitor = made(fw_monitor_open, &options);
  fw_snapshot snapshot = 0;
  // It polls less often than samples come.
  for (std::int64_t dropped = 0; dropped == 0; usleep(20'000)) {
    must(fw_monitor_poll, monitor, patience_ms, &snapshot, &dropped);
  }
  must(fw_close, monitor);
  EXPECT_TRUE(attempt(fw_close, snapshot).is(FW_BAD_HANDLE));
}

TEST_F(MonitorInC, SaysWhatIsMissing) {
  play("nvmlInit_v2 9");
  fw_monitor monitor = 0;
  EXPECT_TRUE(attempt(fw_monitor_open, nullptr, &monitor).is(FW_DEVICE_UNAVAILABLE, "driver"));
}

}  // namespace
}  // namespace framewell::test
