#include "warp/correction.hpp"

#include "support/support.hpp"
#include "warp/frames.hpp"
#include "warp/way_back.hpp"

namespace framewell::test {
namespace {

const Lens barrel{520, 515, 322.5, 176.25, {-0.3, 0.1, 0.002, -0.003, -0.015}};

Correction correction_by(const Lens& lens) { return {.lens = lens, .width = 640, .height = 360}; }

/// Red and green are a pixel's column and row as fractions of 1000, and blue is 1.
Frame ruler(int width = 640, int height = 360) {
  return make_frame(
      {.format = PixelFormat::rgb_float32, .width = width, .height = height}, {},
      [](int, int sample, int y) {
        return std::array{0.255 * (sample - sample % 3) / 3, 0.255 * y, 255.0}[sample % 3];
      });
}

/// A region's upright picture at its own size, with black padding.
struct Seen {
  Seen(const Frame& frame, const Region& region)
      : size(region.size), values(std::size_t{3} * size.width * size.height) {
    const Preparation preparation{.width = size.width, .height = size.height, .padding = 0};
    prepare(frame, preparation, planar_target(values.data(), DataType::float32, preparation), 0,
            region);
  }

  float level(int channel, int x, int y) const {
    return values[(channel * size.height + y) * size.width + x];
  }
  /// Of a ruler: where it was read, as OpenCV counts.
  Point origin(int x, int y) const { return {level(0, x, y) * 1000, level(1, x, y) * 1000}; }

  PixelSize size;
  std::vector<float> values;
};

float apart(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

TEST(Correction, ReadsWhereOpenCvDoesAndPadsWhatTheFrameLacks) {
  const std::array<std::array<int, 2>, 5> pixels{
      {{0, 0}, {639, 0}, {100, 300}, {639, 359}, {400, 150}}};
  Lens full = barrel;
  full.coefficients = {0.4,  -0.2,  0.002,  -0.003, 0.03,  0.7,  -0.1,
                       0.02, 0.003, -0.001, 0.002,  0.001, 0.02, -0.03};
  full.zoom = 0.8;
  const Lens fisheye{520, 515, 322.5, 176.25, {-0.04, 0.01, -0.003, 0.001}, LensModel::fisheye,
                     0.5};
  // From initUndistortRectifyMap in OpenCV 5.1, and from its fisheye namesake.
  // clang-format off
  const std::vector<std::pair<Lens, std::vector<Point>>> cases{
      {barrel, {{39.496, 22.530}, {597.328, 23.284}, {113.670, 292.436}, {597.605, 336.057},
                {399.304, 150.248}}},
      {full, {{4.476, 4.355}, {643.969, -0.811}, {73.357, 315.436}, {648.781, 366.938},
              {418.583, 143.852}}},
      {fisheye, {{-99.842, -54.565}, {740.137, -56.320}, {-21.975, 367.840}, {738.171, 416.262},
                 {472.111, 125.575}}}};
  // clang-format on
  const Frame frame = ruler();
  for (const auto& [lens, origins] : cases) {
    const Region region = corrected_region(frame, correction_by(lens));
    const Seen seen(frame, region);
    for (std::size_t index = 0; index < pixels.size(); ++index) {
      const auto [x, y] = pixels[index];
      const Point expected = origins[index];
      const bool inside = expected.x > 0 && expected.x < 639 && expected.y > 0 && expected.y < 359;
      EXPECT_NEAR(seen.level(2, x, y), inside, 1e-6);
      EXPECT_LT(apart(seen.origin(x, y), inside ? expected : Point()), 2e-3);
      const Point back = to_straight(region.lens, {expected.x + 0.5F, expected.y + 0.5F}).value();
      EXPECT_LT(apart(back, {x + 0.5F, y + 0.5F}), 0.01);
    }
  }
}

TEST(Correction, WithoutDistortionChangesNothingInAnyFormat) {
  for (const PixelFormat format : all_formats()) {
    const Frame frame = noise_frame({.format = format, .width = 32, .height = 18}, 1);
    const Seen seen(frame, corrected_region(frame, correction_by({520, 515, 322.5, 176.25})));
    EXPECT_LT(largest_difference(seen.values, prepared(frame, {32, 18})), 1e-4);
  }
}

TEST(Correction, AppliesToTheFrameAsAViewerShowsIt) {
  for (const int rotation : {90, 180, 270}) {
    const Frame tagged = noise_frame({.width = rotation == 180 ? 64 : 36,
                                      .height = rotation == 180 ? 36 : 64,
                                      .rotation = rotation,
                                      .mirrored = rotation == 270},
                                     2);
    const Region region = corrected_region(tagged, correction_by(barrel));
    EXPECT_LT(largest_difference(Seen(tagged, region).values, Seen(to_rgb(tagged), region).values),
              1e-6);
  }
}

TEST(Correction, ShowsNothingTwiceWhereThePolynomialTurnsBack) {
  // r - 0.3 r^3 is greatest at 1.054, which is 137 pixels out, and is 0 again at 237.
  const Frame frame = ruler();
  const Region region =
      corrected_region(frame, correction_by({260, 260, 320, 180, {-0.3}, LensModel::pinhole, 0.5}));
  const Seen seen(frame, region);
  for (int out = 0; out < 320; ++out) {
    if (std::abs(out - 137) < 5) continue;
    EXPECT_NEAR(seen.level(2, 320 + out, 180), out < 137, 1e-6) << out;
  }
  const Box beyond = WayBack(frame, region).around(Box{520, 170, 560, 190});
  EXPECT_EQ(beyond.left, beyond.right);

  // A pole beside a zero, at any radius, is no such turn.
  for (double k = 2; k < 30; k += 0.01) {
    ASSERT_GT(warp::camera_lens({500, 500, 0, 0, {-k, 0, 0, 0, 0, -k * 1.0001}}).reach, 100) << k;
  }
}

TEST(Correction, IsScaledToAFrameOfTheSameShape) {
  const Frame half = ruler(320, 180);
  const Frame whole = ruler();
  Correction correction = correction_by(barrel);
  for (int round = 0; round < 2; ++round) {
    const Region large = corrected_region(whole, correction);
    const Region small = corrected_region(half, correction);
    const auto corner_of = [](const Frame& frame, const Region& region) {
      const auto [width, height] = region.size;
      return WayBack(frame, region)
          .around(Box{width * 0.1F, height * 0.2F, width * 0.3F, height * 0.4F});
    };
    EXPECT_NEAR(corner_of(half, small).left * 2, corner_of(whole, large).left, 0.01);
    EXPECT_NEAR(corner_of(half, small).top * 2, corner_of(whole, large).top, 0.01);
    correction.perspective = Quad{{{{200, 40}, {440, 50}, {600, 330}, {30, 300}}}};
  }
  EXPECT_EQ(corrected_region(ruler(426, 240), correction_by(barrel)).size, (PixelSize{426, 240}));
}

TEST(Correction, APerspectivesCornersAreTheFramesOwnPixelsWithOrWithoutALens) {
  const Frame frame = ruler();
  const Quad road{{{{200, 40}, {440, 50}, {600, 330}, {30, 300}}}};
  for (Correction correction : {Correction(), correction_by(barrel)}) {
    correction.perspective = road;
    correction.aspect = 0.5;
    const Region region = corrected_region(frame, correction);
    const auto [width, height] = region.size;
    EXPECT_NEAR(2 * width, height, 1);
    const Seen seen(frame, region);
    const std::array origins{seen.origin(0, 0), seen.origin(width - 1, 0),
                             seen.origin(width - 1, height - 1), seen.origin(0, height - 1)};
    for (int corner = 0; corner < 4; ++corner) {
      const Point centre{origins[corner].x + 0.5F, origins[corner].y + 0.5F};
      EXPECT_LT(apart(centre, road.corners[corner]), 1);
    }
  }
}

TEST(Correction, ABoxHoldsAllOfItsBentEdgesAndNoMore) {
  const Frame frame = ruler();
  const Region region = corrected_region(frame, correction_by(barrel));
  const Seen seen(frame, region);
  Box read{1000, 1000, 0, 0};
  for (int y = 20; y < 330; ++y) {
    for (int x = 30; x < 600; ++x) {
      const Point at = seen.origin(x, y);
      read = {std::min(read.left, at.x), std::min(read.top, at.y), std::max(read.right, at.x + 1),
              std::max(read.bottom, at.y + 1)};
    }
  }
  const Box box = WayBack(frame, region).around(Box{30, 20, 600, 330});
  EXPECT_LT(apart({box.left, box.top}, {read.left, read.top}), 0.25);
  EXPECT_LT(apart({box.right, box.bottom}, {read.right, read.bottom}), 0.25);
  EXPECT_LT(box.top, seen.origin(30, 20).y - 10);
}

TEST(Correction, ABentLineIsEnclosedAndThenReadAsItWasFound) {
  const Frame frame = ruler();
  const Region whole = corrected_region(frame, correction_by(barrel));
  const Quad line = quad_of({40, 20, 600, 36});
  const Quad bent = WayBack(frame, whole).around(line);
  const Seen seen(frame, whole);
  const auto below_top_edge = [&](Point at) {
    const Point& left = bent.corners[0];
    const Point& right = bent.corners[1];
    return at.y + 0.5 - left.y - (right.y - left.y) * (at.x - left.x) / (right.x - left.x);
  };
  EXPECT_NEAR(below_top_edge(seen.origin(320, 20)), 0.5, 0.1);
  EXPECT_GT(below_top_edge(seen.origin(40, 20)), 10);

  const Region again = corrected_region(frame, correction_by(barrel), bent);
  EXPECT_NEAR(again.size.height, 16, 1);
  for (int corner = 0; corner < 4; ++corner) {
    EXPECT_LT(apart(again.quad.corners[corner], line.corners[corner]), 3);
  }
}

TEST(Correction, APartThatTheLensCannotStraightenIsTakenAsItIs) {
  const Frame frame = ruler();
  // The first reaches past the rim, and in the second no straight line fits.
  for (const Box& box : {Box{0, 0, 90, 90}, Box{200, 60, 440, 62}}) {
    const Region region =
        corrected_region(frame, correction_by({300, 300, 320, 180, {-0.3}}), quad_of(box));
    EXPECT_EQ(Seen(frame, region).values, Seen(frame, quad_of(box)).values);
  }
}

TEST(Correction, RefusesWhatMakesNoSense) {
  const Frame frame = ruler(64, 36);
  const auto refused = [&](std::string_view text, const Correction& correction) {
    return fails(ErrorCode::invalid_argument, text, [&] { corrected_region(frame, correction); });
  };
  const Quad square = quad_of({0, 0, 30, 30});
  EXPECT_TRUE(refused("calibrated on, not 0x0", {.lens = barrel}));
  EXPECT_TRUE(refused("640x480", {.lens = barrel, .width = 640, .height = 480}));
  EXPECT_TRUE(refused("turned", {.lens = barrel, .width = 360, .height = 640}));
  EXPECT_TRUE(refused("finite", correction_by({520, NAN, 320, 180})));
  EXPECT_TRUE(refused("finite", correction_by({520, 520, 320, 180, {INFINITY}})));
  EXPECT_TRUE(refused("in pixels", correction_by({0.8, 1.4, 0.5, 0.5})));
  EXPECT_TRUE(refused("14 at most", correction_by({520, 520, 320, 180, std::vector(15, 0.0)})));
  EXPECT_TRUE(refused("fold", correction_by({520, 520, 320, 180, {-300}})));
  EXPECT_TRUE(refused("axis", correction_by({520, 520, 1e300, 180})));
  EXPECT_TRUE(refused("convex", {.perspective = Quad{{{{0, 0}, {9, 9}, {9, 0}, {0, 9}}}}}));
  EXPECT_TRUE(refused("perspective (70,0)", {.perspective = quad_of({70, 0, 90, 9})}));
  EXPECT_TRUE(refused("aspect is nan", {.perspective = square, .aspect = NAN}));
  EXPECT_TRUE(refused("no perspective", {.aspect = 2}));
  EXPECT_TRUE(refused("beyond", {Lens{300, 300, 320, 180, {-0.3}}, square, 0, 640, 360}));
}

}  // namespace
}  // namespace framewell::test
