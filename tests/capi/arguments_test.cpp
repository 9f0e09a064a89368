#include <cstring>

#include <framewell/runtime.hpp>

#include "capi/fixture.hpp"

extern "C" fw_status load_from_c(const char* path, fw_error* error);

namespace framewell::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

TEST(Version, IsTheLibrarys) {
  EXPECT_EQ(fw_version(), version());
  EXPECT_EQ(fw_interface_version(), FW_INTERFACE_VERSION);
}

TEST(Status, HasTheNameOfItsErrorCode) {
  std::string names;
  for (fw_status status = FW_END + 1; status >= FW_DAMAGED_DATA - 1; --status)
    names += fw_status_name(status) + std::string(" ");
  EXPECT_EQ(
      names,
      "unknown end timeout ok too_short bad_handle invalid_argument invalid_model "
      "unreadable_source unsupported limit_exceeded io out_of_memory queue_full "
      "deadline_exceeded cancelled device_unavailable device_lost internal damaged_data unknown ");
  EXPECT_STREQ(fw_status_name(INT32_MIN), "unknown");
}

TEST(Errors, ReachCAsAStatusAndCppAsAnError) {
  EXPECT_TRUE(attempt(load_from_c, "absent.onnx").is(FW_INVALID_MODEL, "absent.onnx"));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "absent.onnx", [] { inspect("absent.onnx"); }));
}

TEST(Errors, ALongMessageIsCutBetweenCharacters) {
  for (std::string key : {"", "a", "ab"}) {
    while (key.size() < 4000) key += "蓝";
    fw_runtime runtime = 0;
    const Outcome outcome = attempt(fw_runtime_open, key.c_str(), &runtime);
    EXPECT_THAT(outcome.message, EndsWith("蓝..."));
    EXPECT_GT(outcome.message.size(), sizeof(fw_error) - 4);
  }
}

TEST_F(OnCpu, SettingsMayBeTypedInManyWays) {
  const std::string model = colours_file();
  const auto info = [&](const char* settings) {
    return text_from(fw_model_inspect, model.c_str(), settings);
  };
  const std::string plain = info("name='a;''b\"';head=raw;mean=1,2,3");
  EXPECT_THAT(plain, HasSubstr(R"("name":"a;'b\"")"));
  EXPECT_THAT(plain, HasSubstr(R"("mean":[1.0,2.0,3.0])"));
  EXPECT_EQ(info("\uFEFF name = \"a;'b\"\"\" \r\n\r\n\thead = 'raw';;\nmean = [1, 2, 3] ;"), plain);
}

TEST_F(OnCpu, ABadSettingIsNamed) {
  const auto opening = [](const char* settings) {
    fw_runtime other = 0;
    return attempt(fw_runtime_open, settings, &other);
  };
  EXPECT_TRUE(opening("cpu").is(FW_INVALID_ARGUMENT, "'cpu' is not of the form key = value"));
  EXPECT_TRUE(opening("devise = cpu").is(FW_INVALID_ARGUMENT, "did you mean 'device'"));
  EXPECT_TRUE(opening("stall = soon").is(FW_INVALID_ARGUMENT, "stall = soon: expected"));
  EXPECT_TRUE(opening("log_level = loud").is(FW_INVALID_ARGUMENT, "debug, info"));
  EXPECT_TRUE(opening("device = 'cpu").is(FW_INVALID_ARGUMENT, "closing quote"));
  EXPECT_TRUE(opening("device = 'cpu' stall = 1").is(FW_INVALID_ARGUMENT, "put a ;"));
  EXPECT_THAT(opening("url = rtsp://me:secret@camera/").message, Not(HasSubstr("secret")));
  fw_source source = 0;
  EXPECT_TRUE(attempt(fw_source_open, runtime, images(1).c_str(), "max_fps = 1", &source)
                  .is(FW_INVALID_ARGUMENT, "of a pipeline"));
}

TEST_F(OnCpu, ARuntimeStartsFromAPipelineFilesTables) {
  const std::string file = "pipeline_file = " + pipeline_file("[runtime]\ndevice = 'cuda:99'");
  fw_runtime other = 0;
  EXPECT_LT(attempt(fw_runtime_open, file.c_str(), &other).status, FW_TOO_SHORT);
  must(fw_runtime_open, ("device = cpu;" + file).c_str(), &other);
}

TEST_F(OnCpu, StructsOfOlderAndNewerCallersAreTaken) {
  struct Newer {
    fw_frame_info info = rgb_32;
    std::int64_t later = 0;
  } newer;
  newer.info.size = sizeof newer;
  newer.info.index = 7;
  const Bytes levels(3072);
  fw_frame frame = made(fw_frame_borrow, runtime, &newer.info, levels.data(), 3072);
  newer.later = 1;
  must(fw_frame_describe, frame, &newer.info, nullptr);
  EXPECT_TRUE(newer.info.size == sizeof newer && newer.info.index == 7 && newer.later == 0);
  newer.later = 1;
  EXPECT_TRUE(attempt(fw_frame_borrow, runtime, &newer.info, levels.data(), 3072, &frame)
                  .is(FW_UNSUPPORTED, "a later version"));

  // What lies past an older caller's struct is neither read nor written.
  fw_frame_info older = newer.info;
  older.size = offsetof(fw_frame_info, index);
  frame = made(fw_frame_borrow, runtime, &older, levels.data(), 3072);
  must(fw_frame_describe, frame, &older, nullptr);
  EXPECT_EQ(older.index, 7);
  must(fw_frame_describe, frame, &newer.info, nullptr);
  EXPECT_EQ(newer.info.index, 0);
}

TEST_F(OnCpu, AnArrayOfStructsHasTheCallersStride) {
  struct Older {
    std::int64_t size;
    std::int32_t class_id;
    float score;
  };
  std::array<Older, 3> found{{{sizeof(Older)}, {}, {-1}}};
  const fw_result result = made(fw_engine_infer, detector(), grey(255), nullptr);
  must(fw_result_findings, result, reinterpret_cast<fw_finding*>(found.data()), 3, nullptr);
  EXPECT_THAT(found[1], testing::FieldsAre(16, 0, 0.3F));
  EXPECT_EQ(found[2].size, -1);
}

TEST_F(OnCpu, EachFormatNeedsExactlyItsBytes) {
  struct Format {
    std::int32_t constant;
    const char* name;
    std::int64_t bytes;  ///< At 5x3.
  };
  const Format formats[] = {{FW_FORMAT_NV12, "nv12", 27},
                            {FW_FORMAT_P010, "p010", 54},
                            {FW_FORMAT_I420, "i420", 27},
                            {FW_FORMAT_I422, "i422", 33},
                            {FW_FORMAT_I444, "i444", 45},
                            {FW_FORMAT_I420_10, "i420_10", 54},
                            {FW_FORMAT_I422_10, "i422_10", 66},
                            {FW_FORMAT_I444_10, "i444_10", 90},
                            {FW_FORMAT_I444_16, "i444_16", 90},
                            {FW_FORMAT_RGB, "rgb", 45},
                            {FW_FORMAT_BGR, "bgr", 45},
                            {FW_FORMAT_RGBA, "rgba", 60},
                            {FW_FORMAT_BGRA, "bgra", 60},
                            {FW_FORMAT_GRAY8, "gray8", 15},
                            {FW_FORMAT_GRAY16, "gray16", 30},
                            {FW_FORMAT_RGB_FLOAT32, "rgb_float32", 180},
                            {FW_FORMAT_GRAY_FLOAT32, "gray_float32", 60},
                            {FW_FORMAT_I420_16, "i420_16", 54},
                            {FW_FORMAT_I422_16, "i422_16", 66},
                            {FW_FORMAT_RGB16, "rgb16", 90},
                            {FW_FORMAT_BAYER_RGGB8, "bayer_rggb8", 15},
                            {FW_FORMAT_BAYER_BGGR8, "bayer_bggr8", 15},
                            {FW_FORMAT_BAYER_GRBG8, "bayer_grbg8", 15},
                            {FW_FORMAT_BAYER_GBRG8, "bayer_gbrg8", 15},
                            {FW_FORMAT_BAYER_RGGB16, "bayer_rggb16", 30},
                            {FW_FORMAT_BAYER_BGGR16, "bayer_bggr16", 30},
                            {FW_FORMAT_BAYER_GRBG16, "bayer_grbg16", 30},
                            {FW_FORMAT_BAYER_GBRG16, "bayer_gbrg16", 30}};
  fw_frame_info info = sized(fw_frame_info{.width = 5, .height = 3});
  fw_frame frame = 0;
  for (const auto& [constant, name, bytes] : formats) {
    EXPECT_EQ(to_string(static_cast<PixelFormat>(constant)), name);
    info.format = constant;
    std::int64_t reach = 0;
    must(fw_frame_bytes, &info, &reach);
    EXPECT_EQ(reach, bytes) << name;
    const Bytes data(bytes);
    must(fw_frame_copy, runtime, &info, data.data(), bytes, &frame);
    EXPECT_TRUE(
        attempt(fw_frame_copy, runtime, &info, data.data(), bytes - 1, &frame).is(FW_TOO_SHORT))
        << name;
  }
  info.format = std::ssize(formats);
  EXPECT_TRUE(attempt(fw_frame_copy, runtime, &info, &info, 1, &frame)
                  .is(FW_INVALID_ARGUMENT, "no pixel format 28"));
}

TEST_F(OnCpu, AFrameMayStandOnItsHeadButNotLeaveItsBytes) {
  const Bytes rows{1, 2, 3, 0, 4, 5, 6};
  auto info = sized(fw_frame_info{
      .format = FW_FORMAT_RGB, .width = 1, .height = 2, .offsets = {4}, .pitches = {-4}});
  EXPECT_EQ(pixels(made(fw_frame_borrow, runtime, &info, rows.data(), 7)),
            (Bytes{4, 5, 6, 1, 2, 3}));
  fw_frame frame = 0;
  for (const std::int64_t offset : {INT64_MIN, std::int64_t{3}, std::int64_t{5}, INT64_MAX}) {
    info.offsets[0] = offset;
    EXPECT_TRUE(attempt(fw_frame_borrow, runtime, &info, rows.data(), 7, &frame)
                    .is(offset == 5 ? FW_TOO_SHORT : FW_INVALID_ARGUMENT));
  }
  info.location.gpu = 1;
  EXPECT_TRUE(attempt(fw_frame_borrow, runtime, &info, rows.data(), 7, &frame)
                  .is(FW_INVALID_ARGUMENT, "on_gpu is 0"));
  info.location.on_gpu = 2;
  EXPECT_TRUE(attempt(fw_frame_borrow, runtime, &info, rows.data(), 7, &frame)
                  .is(FW_INVALID_ARGUMENT, "give 0 or 1"));
}

TEST_F(OnCpu, ATensorMayNotLeaveItsBytes) {
  const std::array<std::int16_t, 6> values{};
  const auto borrowing = [&](fw_tensor_info info, std::int64_t bytes) {
    info.size = sizeof info;
    info.type = FW_TYPE_INT16;
    fw_tensor tensor = 0;
    return attempt(fw_tensor_copy, runtime, "", &info, values.data(), bytes, &tensor);
  };
  const fw_tensor_info flipped{.rank = 2, .shape = {2, 3}, .strides = {-3, 1}, .offset = 6};
  EXPECT_TRUE(borrowing(flipped, 12).is(FW_OK));
  EXPECT_TRUE(borrowing(flipped, 11).is(FW_TOO_SHORT, "12 are needed"));
  EXPECT_TRUE(
      borrowing({.rank = 1, .shape = {2}, .strides = {-1}}, 12).is(FW_INVALID_ARGUMENT, "byte -2"));
  EXPECT_TRUE(borrowing({.rank = 0}, 1).is(FW_TOO_SHORT));
  EXPECT_TRUE(borrowing({.rank = 2, .shape = {0, 9}}, 0).is(FW_OK));
  EXPECT_TRUE(borrowing({.rank = 2, .shape = {1LL << 32, 1LL << 32}}, 12).is(FW_LIMIT_EXCEEDED));
  EXPECT_TRUE(borrowing({.rank = 9}, 12).is(FW_INVALID_ARGUMENT, "rank of 9"));
  EXPECT_TRUE(borrowing({.rank = 1, .shape = {-1}}, 12).is(FW_INVALID_ARGUMENT, "side of -1"));
}

}  // namespace
}  // namespace framewell::test
