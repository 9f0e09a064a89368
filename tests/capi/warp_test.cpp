#include <framewell/runtime.hpp>
#include <framewell/warp.hpp>

#include "capi/fixture.hpp"

namespace framewell::test {
namespace {

using Numbers = std::vector<double>;
using Floats = std::vector<float>;

fw_transform transform_of(fw_runtime runtime, std::int32_t step, const Numbers& numbers) {
  const fw_transform transform = made(fw_transform_open, runtime, nullptr, 0);
  must(fw_transform_add, transform, step, numbers.data(), std::ssize(numbers));
  return transform;
}

/// In a 6x8 image.
Floats coordinates(fw_warper warper, fw_transform transform,
                   const fw_coordinate_options* options = nullptr) {
  const Shape input{6, 8};
  auto info = sized(fw_tensor_info{.rank = 3, .shape = {2}});
  must(fw_transform_shape, transform, input.data(), 2, &info.shape[1]);
  Floats values(2 * info.shape[1] * info.shape[2]);
  must(fw_warp_coordinates, warper, transform, options, input.data(), 2, &info, values.data(),
       std::ssize(values) * 4);
  return values;
}

Floats coordinates(const Transform& transform) {
  const Shape sides = output_shape(transform, {6, 8});
  Floats values(2 * sides[0] * sides[1]);
  Warper(Runtime({"cpu"}), {1})
      .coordinates(transform, {6, 8}, {.shape = {2, sides[0], sides[1]}, .data = values.data()});
  return values;
}

TEST_F(OnCpu, AWarperTakesItsOptions) {
  auto options = sized(fw_warper_options{.threads = -2});
  fw_warper warper = 0;
  EXPECT_TRUE(attempt(fw_warper_open, runtime, &options, &warper).is(FW_INVALID_ARGUMENT, "-2"));
  options = sized(fw_warper_options{.reserved = 1});
  EXPECT_TRUE(attempt(fw_warper_open, runtime, &options, &warper).is(FW_UNSUPPORTED, "reserved"));
  warper = made(fw_warper_open, runtime, nullptr);
  const fw_transform identity = made(fw_transform_open, runtime, nullptr, 0);
  const auto centered = sized(fw_coordinate_options{.centered = 1});
  EXPECT_EQ(coordinates(warper, identity).front(), 0);
  EXPECT_EQ(coordinates(warper, identity, &centered).front(), -2.5);
}

TEST_F(OnCpu, EachStepsNumbersMakeItsStepInCpp) {
  const fw_warper warper = made(fw_warper_open, runtime, nullptr);
  const auto expect = [&](std::int32_t kind, const Numbers& numbers, const TransformStep& step) {
    EXPECT_EQ(coordinates(warper, transform_of(runtime, kind, numbers)), coordinates({{step}}))
        << kind;
  };
  expect(FW_STEP_SCALE, {2, 3}, steps::Scale{{2, 3}});
  expect(FW_STEP_FLIP, {1}, steps::Flip{1});
  expect(FW_STEP_TRANSLATE, {2, 3}, steps::Translate{{2, 3}});
  expect(FW_STEP_ROTATE, {30}, steps::Rotate{{30}});
  expect(FW_STEP_SHEAR, {0, 1, 0.5}, steps::Shear{0, 1, 0.5});
  expect(FW_STEP_MATRIX, {1, 2, 3, 4, 5, 6}, steps::Matrix{{1, 2, 3, 4, 5, 6}});
  expect(FW_STEP_ELASTIC, {2, 3}, steps::Elastic{2, 3});
  expect(FW_STEP_ELASTIC, {2, 3, 7, 1, FW_BORDER_WRAP},
         steps::Elastic{2, 3, 7, 1, BorderMode::wrap});
  expect(FW_STEP_UNDISTORT, {9, 8, 4, 3, 0.5, 0.1},
         steps::Undistort{{9, 8, 4, 3, {0.1}, LensModel::pinhole, 0.5}});
  expect(FW_STEP_FISHEYE, {9, 8, 4, 3, 1}, steps::Undistort{{9, 8, 4, 3, {}, LensModel::fisheye}});
  expect(FW_STEP_PATCH, {2, 3}, steps::Patch{{2, 3}});
  expect(FW_STEP_PATCH, {2, 3, -1, 4}, steps::Patch{{2, 3}, {-1, 4}});
  expect(FW_STEP_RESIZE, {3, 5}, steps::Resize{{3, 5}});

  const fw_transform transform = made(fw_transform_open, runtime, nullptr, 0);
  EXPECT_TRUE(attempt(fw_transform_add, transform, FW_STEP_FLIP, Numbers{0.5}.data(), 1)
                  .is(FW_INVALID_ARGUMENT, "whole number"));
  EXPECT_TRUE(attempt(fw_transform_add, transform, FW_STEP_SHEAR, nullptr, 0)
                  .is(FW_INVALID_ARGUMENT, "takes 3 numbers"));
  const Tensor field = random_tensor({2, 6, 8}, 1);
  const auto info = sized(fw_tensor_info{.rank = 3, .shape = {2, 6, 8}});
  const fw_tensor copy = made(fw_tensor_copy, runtime, nullptr, &info, field.view().data, 384);
  must(fw_transform_add_field, transform, copy);
  must(fw_close, copy);
  EXPECT_EQ(coordinates(warper, transform), coordinates({{steps::Displace{field.view()}}}));
}

TEST_F(OnCpu, ARandomTransformIsDrawnAsInCpp) {
  const Numbers spacing{1, 2};
  const fw_transform random = made(fw_transform_open, runtime, spacing.data(), 2);
  must(fw_transform_add_random, random, FW_STEP_ROTATE, Numbers{-30}.data(), Numbers{30}.data(), 1,
       0.5);
  const Augmentation same{{{0.5, steps::Rotate{{-30}}, steps::Rotate{{30}}}}, spacing};
  const fw_warper warper = made(fw_warper_open, runtime, nullptr);
  for (int item = 0; item < 4; ++item) {
    EXPECT_EQ(coordinates(warper, made(fw_transform_draw, random, 5, item)),
              coordinates(draw(same, 5, item).transform));
  }
  Shape shape{6, 8};
  EXPECT_TRUE(attempt(fw_transform_shape, random, shape.data(), 2, shape.data())
                  .is(FW_INVALID_ARGUMENT, "fw_transform_draw"));
}

TEST_P(OnDevice, AWarpTakesItsOptionsAndABatch) {
  const fw_warper warper = made(fw_warper_open, runtime, nullptr);
  const std::array transforms{transform_of(runtime, FW_STEP_TRANSLATE, {0, 0.25}),
                              transform_of(runtime, FW_STEP_FLIP, {1})};
  const auto info = sized(fw_tensor_info{.type = FW_TYPE_UINT8, .rank = 3, .shape = {2, 1, 3}});
  const auto warped = [&](std::int64_t count, fw_warp_options options) {
    Bytes output(6);
    options.size = sizeof options;
    must(fw_warp, warper, transforms.data(), count, &options, &info,
         Bytes{40, 80, 120, 1, 2, 3}.data(), 6, &info, output.data(), 6);
    return output;
  };
  EXPECT_EQ(warped(2, {.batch = 1, .fill = 9}), (Bytes{9, 70, 110, 3, 2, 1}));
  EXPECT_EQ(warped(1, {.interpolation = FW_WARP_NEAREST,
                       .border = FW_BORDER_NEAREST,
                       .channels = FW_CHANNELS_FIRST}),
            (Bytes{40, 80, 120, 1, 2, 3}));
}

TEST_P(OnDevice, AWarpReadsAndWritesTheDevicesMemory) {
  const auto tensor_in = [](fw_frame frame, const void** address) {
    auto info = sized<fw_frame_info>();
    must(fw_frame_describe, frame, &info, address);
    return sized(fw_tensor_info{.type = FW_TYPE_UINT8,
                                .rank = 3,
                                .shape = {32, 32, 3},
                                .strides = {info.pitches[0], 3, 1},
                                .location = info.location});
  };
  const Bytes picture = noise(3072, 1);
  const void* from = nullptr;
  const void* to = nullptr;
  const fw_tensor_info input =
      tensor_in(made(fw_frame_copy, runtime, &rgb_32, picture.data(), 3072), &from);
  const fw_tensor_info output = tensor_in(grey(0), &to);
  const fw_warper warper = made(fw_warper_open, runtime, nullptr);
  const fw_transform flip = transform_of(runtime, FW_STEP_FLIP, {0});
  const auto options = sized(fw_warp_options{.channels = FW_CHANNELS_LAST});
  const std::int64_t bytes = 32 * input.strides[0];
  must(fw_warp, warper, &flip, 1, &options, &input, from, bytes, &output, const_cast<void*>(to),
       bytes);
  const auto host = sized(fw_tensor_info{
      .type = FW_TYPE_UINT8, .rank = 3, .shape = {32, 32, 3}, .strides = {96, 3, 1}});
  Bytes back(3072);
  must(fw_warp, warper, &flip, 1, &options, &output, to, bytes, &host, back.data(), 3072);
  EXPECT_EQ(back, picture);
}

}  // namespace
}  // namespace framewell::test
