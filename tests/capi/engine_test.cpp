#include <framewell/json.hpp>

#include "capi/fixture.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

std::vector<float> embedding(fw_result result) {
  std::vector<float> values(3);
  must(fw_result_wait, result, patience_ms);
  must(fw_result_embedding, result, values.data(), 3, nullptr);
  return values;
}

auto near(const std::vector<float>& values) { return Pointwise(FloatNear(0.01F), values); }

TEST_P(OnDevice, FindingsAndJsonAreThoseOfCpp) {
  const fw_engine engine = detector();
  const Bytes levels(3072, 204);
  const fw_frame frame = made(fw_frame_borrow, runtime, &rgb_32, levels.data(), 3072);
  const fw_result result = made(fw_engine_infer, engine, frame, nullptr);
  const std::vector<fw_finding> found = findings(result);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_NEAR(found[0].score, 0.8, 0.01);
  EXPECT_THAT(found[0].box, ElementsAre(12, 8, 20, 24));
  EXPECT_THAT(found[0].corners, ElementsAre(12, 8, 20, 8, 20, 24, 12, 24));
  EXPECT_EQ(found[0].track, -1);
  EXPECT_EQ(text_from(fw_result_label, result, found[0].class_id), "dog");
  EXPECT_EQ(text_from(fw_result_label, result, 2), "2");
  EXPECT_EQ(findings(made(fw_engine_infer, engine, frame, "conf = 0.5")).size(), 1U);
  EXPECT_EQ(findings(made(fw_engine_infer, engine, frame, "classes = 0")).at(0).class_id, 0);

  const Engine same =
      Runtime({GetParam()})
          .load(detector_file(),
                {.max_batch = 2, .head = Head::yolov8, .labels = folder.path() / "pets.txt"});
  EXPECT_EQ(text_from(fw_result_json, result),
            to_json(same.infer(Frame({.width = 32, .height = 32, .planes = {{{levels.data()}}}}))));
  EXPECT_EQ(text_from(fw_engine_info, engine), to_json(same.info()));
  EXPECT_THAT(text_from(fw_engine_stats, engine), HasSubstr(R"("answered":3,"failed":0)"));
  EXPECT_THAT(text_from(fw_runtime_health, runtime),
              HasSubstr(R"({"name":"detector","answered":3,)"));
  auto info = sized<fw_result_info>();
  must(fw_result_describe, result, &info);
  EXPECT_TRUE(info.batch == 1 && info.total_ms > 0);
}

TEST_P(OnDevice, AFrameIsBorrowedAtItsAddressOnTheDevice) {
  auto info = sized<fw_frame_info>();
  const void* address = nullptr;
  must(fw_frame_describe, grey(204), &info, &address);
  EXPECT_EQ(info.location.on_gpu, on_gpu());
  const fw_frame frame = made(fw_frame_borrow, runtime, &info, address, info.pitches[0] * 32);
  EXPECT_NEAR(findings(made(fw_engine_infer, detector(), frame, nullptr)).at(0).score, 0.8, 0.01);
  EXPECT_EQ(pixels(frame), Bytes(3072, 204));
}

TEST_P(OnDevice, SubmittedFramesMayBeOverwrittenAndOutliveTheirEngine) {
  const fw_engine engine = detector();
  Bytes levels(3072);
  const fw_frame frame = made(fw_frame_borrow, runtime, &rgb_32, levels.data(), 3072);
  std::vector<fw_result> results;
  for (int level = 155; level <= 255; level += 10) {
    std::ranges::fill(levels, level);
    results.push_back(made(fw_engine_submit, engine, frame, nullptr));
  }
  must(fw_close, made(fw_engine_submit, engine, frame, nullptr));
  must(fw_close, engine);
  for (std::size_t i = 0; i < results.size(); ++i) {
    must(fw_result_wait, results[i], 0);
    EXPECT_NEAR(findings(results[i]).at(0).score, (155.0 + 10 * i) / 255, 0.01);
  }
}

TEST_P(OnDevice, EachRegionHasItsOwnResultOrFailure) {
  const fw_engine engine =
      made(fw_engine_load, runtime, colours_file().c_str(), "head = embedding; mean = 0; std = 1");
  Bytes levels(3072);
  for (int pixel = 0; pixel < 1024; ++pixel) levels[3 * pixel + (pixel < 512 ? 0 : 2)] = 255;
  const fw_frame frame = made(fw_frame_copy, runtime, &rgb_32, levels.data(), 3072);
  const std::array<float, 12> boxes{0, 0, 8, 8, 5, 5, 5, 5, 0, 24, 8, 32};
  std::array<fw_result, 3> results{};
  must(fw_engine_submit_regions, engine, frame, boxes.data(), 4, 3, nullptr, results.data());
  EXPECT_THAT(embedding(results[0]), near({1, 0, 0}));
  EXPECT_TRUE(attempt(fw_result_wait, results[1], patience_ms).is(FW_INVALID_ARGUMENT, "region"));
  EXPECT_TRUE(
      attempt(fw_result_json, results[1], nullptr, 0, nullptr).is(FW_INVALID_ARGUMENT, "region"));
  EXPECT_THAT(embedding(results[2]), near({0, 0, 1}));
  const std::array<float, 8> quad{8, 24, 8, 32, 0, 32, 0, 24};
  must(fw_engine_submit_regions, engine, frame, quad.data(), 8, 1, nullptr, results.data());
  EXPECT_THAT(embedding(results[0]), near({0, 0, 1}));
  EXPECT_THAT(embedding(made(fw_engine_submit, engine, frame, "perspective = 0,0, 8,0, 8,8, 0,8")),
              near({1, 0, 0}));
  must(fw_engine_submit_regions, engine, frame, nullptr, 4, 0, nullptr, nullptr);
}

TEST_P(OnDevice, AnOutputOnTheDeviceIsTheNextRequestsInput) {
  ModelBuilder model;
  const auto x = model.input("x", {1, 4});
  model.output("y", model.node("Add", {x, x}), {1, 4});
  const fw_engine engine =
      made(fw_engine_load, runtime, model.save(folder.path() / "twice.onnx").c_str(), nullptr);
  const auto run = [&](fw_tensor input, const char* settings) {
    const fw_result result = made(fw_engine_submit_tensors, engine, &input, 1, settings);
    must(fw_result_wait, result, FW_FOREVER);
    return made(fw_result_output, result, "y");
  };
  std::array<float, 4> values{1, 2, 3, 4};
  auto info = sized(fw_tensor_info{.rank = 2, .shape = {1, 4}, .strides = {4, -1}, .offset = 12});
  const fw_tensor reversed = made(fw_tensor_copy, runtime, "x", &info, values.data(), 16);
  values = {};
  const void* address = nullptr;
  must(fw_tensor_describe, run(reversed, "gpu_outputs = true"), &info, &address);
  EXPECT_EQ(info.location.on_gpu, on_gpu());
  const fw_tensor twice = made(fw_tensor_borrow, runtime, "x", &info, address, 16);
  must(fw_tensor_read, run(twice, nullptr), values.data(), 16, nullptr);
  EXPECT_THAT(values, ElementsAre(16, 12, 8, 4));

  fw_result result = 0;
  EXPECT_TRUE(
      attempt(fw_engine_submit_tensors, engine, std::array{twice, twice}.data(), 2, "", &result)
          .is(FW_INVALID_ARGUMENT, "named 'x'"));
}

TEST_F(OnCpu, AReloadChangesTheHeadAndAFailedOneNothing) {
  const fw_engine engine = detector();
  EXPECT_TRUE(attempt(fw_engine_reload, engine, "absent.onnx", nullptr).is(FW_INVALID_MODEL));
  EXPECT_EQ(findings(made(fw_engine_infer, engine, grey(255), nullptr)).size(), 2U);
  must(fw_engine_reload, engine, colours_file().c_str(), "head = classification; mean = 1,0,1");
  const std::vector<fw_finding> classes =
      findings(made(fw_engine_infer, engine, grey(255), "top_k = 2"));
  ASSERT_EQ(classes.size(), 2U);
  EXPECT_EQ(classes[0].class_id, 1);
  EXPECT_GT(classes[0].score, classes[1].score);
}

TEST_F(OnCpu, LinesOfTextAreFoundAndRead) {
  ModelBuilder finder;
  finder.output(
      "y", finder.node("ReduceMean", {finder.input("x", {1, 3, 32, 32})}, {{"axes", Shape{1}}}),
      {1, 1, 32, 32});
  Bytes levels(3072);
  for (int y = 12; y < 20; ++y) std::fill_n(&levels[96 * y + 24], 48, 255);
  const fw_frame frame = made(fw_frame_copy, runtime, &rgb_32, levels.data(), 3072);
  const fw_engine db = made(fw_engine_load, runtime, finder.save(folder.path() / "db.onnx").c_str(),
                            "head = db; mean = 0; std = 1");
  const fw_finding line = findings(made(fw_engine_infer, db, frame, "unclip = 0")).at(0);
  EXPECT_EQ(line.class_id, -1);
  EXPECT_THAT(line.box, Pointwise(FloatNear(1), {8.0F, 12.0F, 24.0F, 20.0F}));
  EXPECT_THAT(line.corners,
              Pointwise(FloatNear(1), {8.0F, 12.0F, 24.0F, 12.0F, 24.0F, 20.0F, 8.0F, 20.0F}));

  // Its three classes are the blank, "a" and "b", from red, green and blue.
  ModelBuilder reader;
  const auto colours =
      reader.node("ReduceMean", {reader.input("x", {1, 3, 32, 32})}, {{"axes", Shape{2, 3}}});
  reader.output("y", reader.node("Reshape", {colours, reader.integers({1, 1, 3})}), {1, 1, 3});
  reader.metadata("character", "a\nb");
  const fw_engine ctc =
      made(fw_engine_load, runtime, reader.save(folder.path() / "ctc.onnx").c_str(),
           "head = ctc; order = rgb; mean = 1,1,0; std = 1");
  std::array<char, 8> text{};
  float score = 0;
  must(fw_result_text, made(fw_engine_infer, ctc, grey(255), nullptr), text.data(), 8, nullptr,
       &score);
  EXPECT_STREQ(text.data(), "b");
  EXPECT_GT(score, 0.5);
}

TEST_P(OnDevice, ASourceGivesItsFramesAndThenItsEnd) {
  const fw_source source = made(fw_source_open, runtime, images(3).c_str(), nullptr);
  EXPECT_THAT(text_from(fw_source_info, source), HasSubstr(R"("still":true,"live":false)"));
  fw_frame frame = 0;
  for (int index = 0; index < 3; ++index) {
    must(fw_source_read, source, &frame);
    auto info = sized<fw_frame_info>();
    must(fw_frame_describe, frame, &info, nullptr);
    EXPECT_EQ(info.index, index);
    EXPECT_EQ(pixels(frame), Bytes(3072, 200 + index));
  }
  EXPECT_TRUE(attempt(fw_source_read, source, &frame).is(FW_END));
  EXPECT_EQ(frame, 0U);
}

}  // namespace
}  // namespace framewell::test
