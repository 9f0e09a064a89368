#include <framewell/limits.hpp>

#include "warp/spatial/fixture.hpp"

namespace framewell::test {
namespace {

using namespace steps;
constexpr ErrorCode invalid = ErrorCode::invalid_argument, past_limit = ErrorCode::limit_exceeded;

TEST(BadTransform, IsRefusedByStep) {
  const auto refused = [](const TransformStep& step, std::string_view text,
                          ErrorCode code = invalid) {
    return fails(code, text, [&] { output_shape({{Flip{}, step}}, {4, 5}); });
  };
  EXPECT_TRUE(refused(Scale{{0}}, "step 2 (scale): its factors must be above zero"));
  EXPECT_TRUE(refused(Scale{{1e-320}}, "must be finite"));
  EXPECT_TRUE(refused(Scale{}, "0 factors for 2 spatial axes"));
  EXPECT_TRUE(refused(Flip{2}, "axis 2"));
  EXPECT_TRUE(refused(Translate{{1, INFINITY}}, "must be finite, not inf"));
  EXPECT_TRUE(refused(Rotate{{NAN}}, "must be finite, not nan"));
  EXPECT_TRUE(refused(Rotate{{1, 2, 3}}, "an image takes one"));
  EXPECT_TRUE(refused(Shear{0, 0, 1}, "by itself"));
  EXPECT_TRUE(refused(Matrix{{1, 0, 0, 1}}, "take 6, or 9"));
  EXPECT_TRUE(refused(Matrix{std::vector<double>(9)}, "divide by zero"));
  EXPECT_TRUE(refused(Elastic{-1, 1}, "neither may be negative"));
  EXPECT_TRUE(refused(Elastic{1, NAN}, "alpha must be finite"));
  EXPECT_TRUE(refused(Elastic{1e9, 1}, "its blur reaches", past_limit));
  EXPECT_TRUE(refused(Displace{{.shape = {4, 5, 2}}}, "must be float32 [2,4,5]"));
  EXPECT_TRUE(refused(Undistort{}, "step 2 (undistort)"));
  EXPECT_TRUE(refused(Patch{{0, 3}}, "is empty"));
  EXPECT_TRUE(refused(steps::Resize{{INT64_MAX, 4}}, "too many elements", past_limit));
  EXPECT_TRUE(refused(steps::Resize{{1, limits::warp_side + 1}}, "past the limit", past_limit));
  EXPECT_TRUE(fails(invalid, "spacing", [] { output_shape({{}, {1, 0}}, {4, 5}); }));
  Transform bends{std::vector<TransformStep>(limits::warp_bends, Elastic{})};
  EXPECT_EQ(output_shape(bends, {4, 5}), (Shape{4, 5}));
  bends.steps.emplace_back(Elastic{});
  EXPECT_TRUE(fails(past_limit, "at most", [&] { output_shape(bends, {4, 5}); }));
}

TEST(BadAugmentation, IsRefusedEvenIfItsStepNeverFires) {
  const auto refused = [](const RandomStep& step, std::string_view text) {
    return fails(invalid, text, [&] { draw({{step}}, 0); });
  };
  EXPECT_TRUE(refused({1.5, Flip{}}, "probability"));
  EXPECT_TRUE(refused({NAN, Flip{}}, "probability"));
  EXPECT_TRUE(refused({0, Flip{0}, Flip{1}}, "nothing to draw"));
  EXPECT_TRUE(refused({0, Scale{{1}}, Rotate{{1}}}, "another kind"));
  EXPECT_TRUE(refused({0, Scale{{1}}, Scale{{1, 2}}}, "1 numbers and its high end 2"));
  EXPECT_TRUE(refused({0, Scale{{-1}}, Scale{{2}}}, "above zero"));
  EXPECT_TRUE(refused({0, Rotate{{1}}, Rotate{{INFINITY}}}, "finite"));
  EXPECT_TRUE(refused({0, Elastic{1, 1}, Elastic{-1, 1}}, "negative"));
}

TEST_P(Warping, BadArraysAreRefusedBeforeAnythingIsWritten) {
  std::vector<float> from(40, 1), to(40, 7);
  const TensorView input{.shape = {4, 5}, .data = from.data()};
  const OutputTensor output{.shape = {4, 5}, .data = to.data()};
  const auto refused = [&](const TensorView& in, const OutputTensor& out, std::string_view text,
                           const WarpOptions& options = {}) {
    return fails(invalid, text, [&] { warper->warp({}, in, out, options); });
  };
  EXPECT_TRUE(refused({.shape = {0, 5}}, output, "the input is empty"));
  EXPECT_TRUE(refused({.shape = {4, 5}}, output, "the input has no data"));
  EXPECT_TRUE(refused({.shape = {20}, .data = from.data()}, output, "2 or 3 spatial axes"));
  EXPECT_TRUE(refused(input, output, "a channel axis", {.channels = ChannelAxis::last}));
  EXPECT_TRUE(refused({DataType::float64, {4, 5}, from.data()}, output, "the input is float64"));
  EXPECT_TRUE(refused({.shape = {4, 5}, .data = from.data(), .location = {0}}, output, "GPU 0"));
  EXPECT_TRUE(refused(input, {.shape = {5, 4}, .data = to.data()}, "the transform makes [4,5]"));
  EXPECT_TRUE(refused(input, {.shape = {4, 5}, .data = &from[19]}, "overlaps the input"));
  EXPECT_TRUE(refused(input, {DataType::float32, {4, 5}, to.data(), {0, 1}}, "stride of zero"));
  EXPECT_TRUE(refused(input, {DataType::uint8, {4, 5}, to.data()}, "NaN needs", {.fill = NAN}));
  EXPECT_TRUE(refused(input, output, "not finite", {.fill = 1e300}));
  EXPECT_TRUE(fails(invalid, "the transform makes [2,4,5]", [&] {
    warper->coordinates({}, {4, 5}, output);
  }));

  const auto batch_refused = [&](const std::vector<Transform>& transforms, std::string_view text) {
    return fails(invalid, text, [&] {
      warper->warp_batch(transforms, {.shape = {2, 4, 5}, .data = from.data()},
                         {.shape = {2, 4, 5}, .data = to.data()});
    });
  };
  EXPECT_TRUE(batch_refused({}, "a batch of 2 has 0 transforms"));
  EXPECT_TRUE(batch_refused({{}, {{Flip{5}}}}, "transforms[1]: step 1 (flip)"));
  EXPECT_THAT(to, testing::Each(7));
}

}  // namespace
}  // namespace framewell::test
