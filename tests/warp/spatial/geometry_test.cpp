#include "warp/spatial/fixture.hpp"

namespace framewell::test {
namespace {

using namespace steps;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

const std::string devices[] = {"cpu", "cuda"};
INSTANTIATE_TEST_SUITE_P(, Warping, testing::ValuesIn(devices),
                         [](const auto& device) { return device.param; });

/// The coordinates of one voxel, by its place in row-major order.
std::vector<double> point_of(const Tensor& coordinates, std::int64_t voxel) {
  const std::vector<double> all = values_of(coordinates);
  std::vector<double> point;
  for (std::size_t at = voxel; at < all.size(); at += all.size() / coordinates.shape()[0]) {
    point.push_back(all[at]);
  }
  return point;
}

auto is_near(const std::vector<double>& values) { return Pointwise(DoubleNear(1e-5), values); }

TEST_P(Warping, TheIdentityGivesTheInputInEveryMode) {
  for (const Shape& shape : {Shape{1, 1}, {2, 3}, {7, 133}, {1, 2, 1}, {3, 5, 6}}) {
    const Tensor input = random_tensor(shape, 1);
    Shape field = shape;
    field.insert(field.begin(), std::ssize(shape));
    const Tensor zeros = random_tensor(field, 1, 0, 0);
    const Transform identities[] = {{},
                                    {{Displace{zeros.view()}}},
                                    {{Elastic{.sigma = 2}}},
                                    {{Rotate{{33}}, Scale{{3}}, Scale{{1 / 3.0}}, Rotate{{-33}}}}};
    for (const Transform& identity : identities) {
      for (const BorderMode border : border_modes) {
        for (const Interpolation kind : interpolations) {
          EXPECT_LE(largest_gap(warped(identity, input, {kind, border, 9}), input),
                    kind == Interpolation::cubic ? 1e-5 : 0)
              << to_string(shape) << " mode " << static_cast<int>(border) << " kind "
              << static_cast<int>(kind);
        }
      }
    }
  }
}

TEST_P(Warping, FlipsAndQuarterTurnsAreNumPys) {
  const Tensor input = random_tensor({3, 4, 6}, 2);
  const auto expect = [&](const Transform& transform, const Shape& shape, const Shape& strides,
                          int first) {
    EXPECT_EQ(largest_gap(warped(transform, input), seen_as(input, shape, strides, first)), 0);
  };
  expect({{Flip{0}}}, {3, 4, 6}, {-24, 6, 1}, 48);
  expect({{Flip{1}, Flip{2}}}, {3, 4, 6}, {24, -6, -1}, 23);
  // The strides of numpy.rot90 with axes (1, 2), (2, 0) and (0, 1).
  expect({{Rotate{{90}}, Patch{{3, 6, 4}}}}, {3, 6, 4}, {24, -1, 6}, 5);
  expect({{Rotate{{0, 90, 0}}, Patch{{6, 4, 3}}}}, {6, 4, 3}, {1, 6, -24}, 48);
  expect({{Rotate{{0, 0, -270}}, Patch{{4, 3, 6}}}}, {4, 3, 6}, {-6, 24, 1}, 18);
  expect({{Patch{{2, 2, 3}, {1, 2, 3}}}}, {2, 2, 3}, {24, 6, 1}, 39);

  const Tensor image = tensor_of<double>(DataType::uint8, {2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(values_of(warped({{Rotate{{90}}, Patch{{3, 2}}}}, image)),
              ElementsAre(3, 6, 2, 5, 1, 4));
}

TEST_P(Warping, EachStepMovesTheFirstVoxelAsDocumented) {
  const auto first = [&](const Transform& transform, bool centred = false) {
    return point_of(coordinates(transform, {5, 9}, centred), 0);
  };
  EXPECT_THAT(first({}, true), is_near({-2, -4}));
  EXPECT_THAT(first({{Scale{{2, 4}}}}), is_near({1, 3}));
  EXPECT_THAT(first({{Translate{{1, 3}}}, {0.5, 2}}), is_near({-2, -1.5}));
  EXPECT_THAT(first({{Shear{.axis = 1, .by = 0, .factor = 0.5}}}), is_near({0, 1}));
  EXPECT_THAT(first({{steps::Resize{{10, 3}}}}), is_near({-0.25, 1}));
  EXPECT_THAT(first({{Matrix{{1, 0, 3, 0, 1, 5, 0, 0, 2}}}}), is_near({1.5, 2.5}));
  EXPECT_THAT(first({{Scale{{2}}, Translate{{2, 0}}}}), is_near({0, 2}));
  EXPECT_THAT(first({{Translate{{2, 0}}, Scale{{2}}}}), is_near({-1, 2}));
  // The ray (-0.4, -0.2) has r^2 = 0.2, so k1 = 0.5 lengthens it by a tenth.
  EXPECT_THAT(first({{Undistort{{10, 10, 4, 2, {0.5}}}}}), is_near({-0.2, -0.4}));
}

TEST_P(Warping, ARotationIsRigidWhateverTheSpacing) {
  const std::vector<double> spacing{5, 0.5, 1};
  const Tensor turned = coordinates({{Rotate{{20, 35, 50}}}, spacing}, {4, 5, 6}, true);
  const Tensor still = coordinates({}, {4, 5, 6}, true);
  const auto radius = [&](const std::vector<double>& p) {
    return std::hypot(p[0] * spacing[0], p[1] * spacing[1], p[2] * spacing[2]);
  };
  for (int voxel = 0; voxel < 120; voxel += 7) {
    EXPECT_NEAR(radius(point_of(turned, voxel)), radius(point_of(still, voxel)), 1e-9);
  }
  EXPECT_LT(largest_gap(
                turned,
                coordinates({{Rotate{{20, 0, 0}}, Rotate{{0, 35, 0}}, Rotate{{0, 0, 50}}}, spacing},
                            {4, 5, 6}, true)),
            1e-9);
}

TEST_P(Warping, AffineAndElasticComposeInTheOrderWritten) {
  // A flip moves voxels onto voxels, so two warps in turn give exactly what one should.
  const Tensor input = random_tensor({6, 9, 12}, 3);
  const Elastic elastic{.sigma = 1.5, .alpha = 12, .seed = 4};
  const WarpOptions options{.border = BorderMode::mirror};
  const Tensor flipped_first = warped({{Flip{2}, elastic}}, input, options);
  const Tensor flipped_last = warped({{elastic, Flip{2}}}, input, options);
  EXPECT_LT(largest_gap(flipped_first, warped({{elastic}}, warped({{Flip{2}}}, input), options)),
            1e-5);
  EXPECT_LT(largest_gap(flipped_last, warped({{Flip{2}}}, warped({{elastic}}, input, options))),
            1e-5);
  EXPECT_GT(largest_gap(flipped_first, flipped_last), 0.1);
}

TEST_P(Warping, AFieldIsLinearBetweenItsVoxels) {
  const Tensor field = tensor_of<double>(DataType::float32, {2, 1, 3}, {0, 0, 0, 10, 20, 40});
  const Displace displace{field.view()};
  EXPECT_THAT(values_of(coordinates({{displace, Translate{{0, -0.5}}}}, {1, 3})),
              is_near({0, 0, 0, 15.5, 31.5, 42.5}));
  EXPECT_THAT(values_of(coordinates({{Translate{{0, -0.5}}, displace, displace}}, {1, 3})),
              is_near({0, 0, 0, 50.5, 61.5, 82.5}));
}

TEST_P(Warping, AxesLongerThanALaunchAreCovered) {
  for (const Shape& shape : {Shape{530'000, 1, 1}, {1, 530'000, 1}}) {
    const Tensor input = random_tensor(shape, 4);
    const Tensor output = warped({}, input);
    EXPECT_TRUE(std::ranges::equal(output.floats(), input.floats()));
  }
}

TEST_P(Warping, LongAxesKeepTheirPrecision) {
  for (const std::int64_t side : {30'000, 600'000}) {
    std::vector<double> stripes(side);
    for (std::int64_t i = 1; i < side; i += 2) stripes[i] = 1;
    const Tensor input = tensor_of(DataType::float32, {side, 1}, stripes);
    const auto output = values_of(warped({{Matrix{{0.9137, 0, 0.3, 0, 1, 0}}}}, input));
    for (std::int64_t i = side - 100; i < side; ++i) {
      ASSERT_NEAR(output[i], 1 - std::abs(std::fmod(0.9137 * i + 0.3, 2) - 1), 1e-5) << i;
    }
  }
}

}  // namespace
}  // namespace framewell::test
