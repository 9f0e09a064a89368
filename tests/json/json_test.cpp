// The forms that commands print are tested through them, in tests/cli.
#include <framewell/json.hpp>

#include <gmock/gmock.h>

#include <cmath>

#include <framewell/warp.hpp>

namespace framewell {
namespace {

using testing::HasSubstr;

Result found_by(Head head) {
  return {.model = std::make_shared<ModelInfo>(ModelInfo{.head = head, .labels = {"a \"cat\""}})};
}

TEST(ToJson, AResultIsWhatItsStageHasInALine) {
  Result result = found_by(Head::yolov8);
  result.detections = {{.class_id = 0, .score = 0.5F, .box = {1, 2, 3.25F, 4}}};
  const std::string found =
      R"("detections":[{"label":"a \"cat\"","class":0,"score":0.5,"box":[1.0,2.0,3.3,4.0]}])";
  const std::string place = R"("frame":0,"time":0.0,"width":0,"height":0)";
  FrameResult frame{.source = "door", .stages = {{.stage = "find", .result = result}}};
  EXPECT_EQ(to_json(result), "{" + found + "}");
  EXPECT_EQ(to_json(frame),
            R"({"source":"door",)" + place + R"(,"stages":{"find":{)" + found + "}}}");
  const FrameJsonOptions flat{.name_stages = false, .source = "gate"};
  EXPECT_EQ(to_json(frame, flat), R"({"source":"gate",)" + place + "," + found + "}");
  frame.stages.clear();
  EXPECT_EQ(to_json(frame, flat), R"({"source":"gate",)" + place + "}");
}

TEST(ToJson, RawTensorsPassAModelsHeadBy) {
  const std::array<float, 2> values{0.1F, NAN};
  Result result = found_by(Head::yolov8);
  result.outputs["y"] = Tensor({.shape = {2}, .data = values.data()});
  EXPECT_EQ(to_json(result),
            R"({"outputs":{"y":{"type":"float32","shape":[2],"data":[0.1,null]}}})");
  result.outputs["y"] = Tensor({.shape = {2}, .data = values.data(), .location = {.gpu = 0}});
  EXPECT_THAT(to_json(result), HasSubstr(R"("data":null)"));
  EXPECT_EQ(to_json(Result{}), R"({"outputs":{}})");
  EXPECT_EQ(to_json(Result{.error = Error(ErrorCode::queue_full, "")}),
            R"({"error":"queue_full"})");
}

TEST(ToJson, HealthHoldsItsCountsAndEvents) {
  const HealthEvent event{.kind = EventKind::camera_gap,
                          .subject = "door\xff",
                          .time = std::chrono::system_clock::time_point(std::chrono::seconds(2)),
                          .message = "a\nb",
                          .evidence = {{"gap_ms", 2500}}};
  const std::string text =
      R"({"kind":"camera_gap","subject":"door�","gpu":null,"cleared":false,"time":2.0,)"
      R"("message":"a\nb","evidence":{"gap_ms":2500.0},"slowdowns":[]})";
  EXPECT_EQ(to_json(event), text);
  Traffic traffic{.answered = 1, .drops = {{DropReason::rate_cap, 2}}, .batches = {{4, 1}}};
  traffic.latency.total.add(8);
  const std::string health = to_json(
      Health{.cameras = {{.name = "door", .gpu = 1, .traffic = traffic}}, .alarms = {event}});
  EXPECT_THAT(health, HasSubstr(R"({"name":"door","state":"connecting","gpu":1,)"));
  EXPECT_THAT(health, HasSubstr(R"("answered":1,"drops":{"rate_cap":2},"errors":{},)"));
  EXPECT_THAT(health, HasSubstr(R"("max":8.0}},"batches":{"4":1}})"));
  EXPECT_THAT(health, HasSubstr(R"("alarms":[)" + text + R"(],"events":[])"));
}

TEST(ToJson, WhatIsNotAvailableIsNull) {
  EXPECT_THAT(to_json(OwnMemory{.buffers = std::int64_t{5} << 32}),
              HasSubstr(R"("total_bytes":null,"accounts":[],"buffers_bytes":21474836480,)"));
  EXPECT_THAT(to_json(SourceInfo{}), HasSubstr(R"("frame_rate":null,"frame_count":null,)"));
  EXPECT_EQ(to_json(Histogram{}), R"({"p50":null,"p90":null,"p99":null,"max":null})");
}

TEST(ToJson, AnAccountNamesItsGpu) {
  const std::string report = to_json(MemoryReport{
      .accounts = {{.owner = "a"}, {.owner = "a", .kind = MemoryKind::gpu, .gpu = 1}}});
  EXPECT_THAT(report, HasSubstr(R"("kind":"host","gpu":null})"));
  EXPECT_THAT(report, HasSubstr(R"("kind":"gpu","gpu":1})"));
}

TEST(ToJson, HealthsPartsAreTheSameAlone) {
  const Health health{
      .devices = {{.gpu = 1}}, .models = {{.name = "find"}}, .cameras = {{.name = "door"}}};
  EXPECT_THAT(to_json(health), HasSubstr(R"("devices":[)" + to_json(health.devices[0]) +
                                         R"(],"models":[)" + to_json(health.models[0]) +
                                         R"(],"cameras":[)" + to_json(health.cameras[0]) + "]"));
}

TEST(ToString, NamesEachEnumToItsLastValue) {
  EXPECT_EQ(to_string(ColorMatrix::bt2020), "bt2020");
  EXPECT_EQ(to_string(ColorRange::full), "full");
  EXPECT_EQ(to_string(LensModel::fisheye), "fisheye");
  EXPECT_EQ(to_string(LogLevel::error), "error");
  EXPECT_EQ(to_string(BorderMode::grid_wrap), "grid-wrap");
  EXPECT_EQ(to_string(Interpolation::vote), "vote");
  EXPECT_EQ(to_string(ChannelAxis::last), "last");
}

}  // namespace
}  // namespace framewell
