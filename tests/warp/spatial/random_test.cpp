#include <set>

#include "warp/spatial/fixture.hpp"

namespace framewell::test {
namespace {

using namespace steps;

/// By the definition, one index at a time. Negative means a zero.
std::int64_t extend(std::int64_t index, std::int64_t side, BorderMode border) {
  while (index < 0 || index >= side) {
    if (border <= BorderMode::grid_constant) return -1;
    if (border == BorderMode::nearest || side == 1) return index < 0 ? 0 : side - 1;
    if (border >= BorderMode::wrap) {
      index += index < 0 ? side : -side;
    } else {
      const int repeated = border == BorderMode::reflect ? 1 : 0;
      index = index < 0 ? -index - repeated : 2 * side - 2 + repeated - index;
    }
  }
  return index;
}

std::vector<double> blurred(const std::vector<double>& values, std::int64_t side,
                            std::int64_t stride, double sigma, const Elastic& step) {
  const int radius = static_cast<int>(std::floor(step.truncate * sigma + 0.5));
  std::vector<double> sums(values.size());
  double total = 0;
  for (int offset = -radius; offset <= radius; ++offset) {
    const double weight = std::exp(-0.5 * offset * offset / (sigma * sigma));
    total += weight;
    for (std::int64_t at = 0, count = std::ssize(values); at < count; ++at) {
      const std::int64_t own = at / stride % side, index = extend(own + offset, side, step.border);
      if (index >= 0) sums[at] += weight * values[at + (index - own) * stride];
    }
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

TEST_P(Warping, TheElasticFieldIsTheGaussianOfItsNoise) {
  const std::pair<Shape, double> cases[] = {
      {{4, 8, 12}, 1.3}, {{1, 2, 7}, 9}, {{4, 140}, 22}, {{35, 3}, 0.1}};
  for (const auto& [shape, sigma] : cases) {
    for (const BorderMode border : border_modes) {
      const Elastic step{sigma, 7, 11, 3.5, border};
      std::vector<double> spacing{2, 1, 0.5};
      spacing.resize(shape.size());
      std::vector<double> field = values_of(elastic_noise(step.seed, shape));
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        field =
            blurred(field, shape[axis], dense_strides(shape)[axis], sigma / spacing[axis], step);
      }
      const Tensor still = coordinates({}, shape);
      std::vector<double> expected = values_of(still);
      for (std::size_t i = 0; i < field.size(); ++i) {
        expected[i] += field[i] * step.alpha / spacing[i / element_count(shape)];
      }
      EXPECT_LT(largest_gap(coordinates({{step}, spacing}, shape),
                            tensor_of(DataType::float64, still.shape(), expected)),
                5e-6)
          << to_string(shape) << " mode " << static_cast<int>(border);
    }
  }
}

const Augmentation augmentation{{{0.5, Flip{1}},
                                 {0.25, Rotate{{-15}}, Rotate{{5}}},
                                 {1, Elastic{2, 10}, Elastic{3, 20}},
                                 {1, Patch{{12, 16}, {0, 0}}, Patch{{12, 16}, {2, 0}}},
                                 {0, Scale{{2}}}}};

TEST_P(Warping, ASeedGivesOneResultOnEachDeviceAloneOrInABatch) {
  const Tensor batch = random_tensor({5, 14, 16}, 12);
  std::vector<Transform> transforms(5);
  for (int item = 0; item < 5; ++item) transforms[item] = draw(augmentation, 99, item).transform;
  const Warper cpu(Runtime({.devices = "cpu"}), {.threads = 1});
  const WarpOptions options{.border = BorderMode::reflect};
  for (const int count : {5, 1}) {
    const Tensor together =
        written_by(DataType::float32, {5, 12, 16}, [&](const OutputTensor& output) {
          warper->warp_batch(std::span(transforms).first(count), batch.view(), output, options);
        });
    for (int item = 0; item < 5; ++item) {
      const Tensor input = seen_as(batch, {14, 16}, {16, 1}, item * 14 * 16);
      const Transform again = draw(augmentation, 99, item % count).transform;
      const Tensor alone = warped(again, input, options);
      EXPECT_EQ(largest_gap(alone, seen_as(together, {12, 16}, {16, 1}, item * 12 * 16)), 0);
      EXPECT_LT(largest_gap(alone, written_by(DataType::float32, {12, 16},
                                              [&](const OutputTensor& output) {
                                                cpu.warp(again, input.view(), output, options);
                                              })),
                1e-5);
    }
  }
}

TEST(Draw, FollowsTheProbabilitiesAndRanges) {
  std::vector<int> fired(5);
  std::set<std::uint64_t> seeds;
  std::set<std::int64_t> corners;
  std::set<double> angles;
  for (int item = 0; item < 2000; ++item) {
    const Draw drawn = draw(augmentation, item % 2, item / 2);
    const auto& steps = drawn.transform.steps;
    ASSERT_EQ(std::count(drawn.fired.begin(), drawn.fired.end(), true), std::ssize(steps));
    for (int step = 0; step < 5; ++step) fired[step] += drawn.fired[step] ? 1 : 0;
    if (drawn.fired[1]) angles.insert(std::get<Rotate>(steps[drawn.fired[0] ? 1 : 0]).degrees[0]);
    seeds.insert(std::get<Elastic>(steps[steps.size() - 2]).seed);
    corners.insert(std::get<Patch>(steps.back()).corner[0]);
  }
  EXPECT_NEAR(fired[0], 1000, 80);
  EXPECT_NEAR(fired[1], 500, 70);
  EXPECT_EQ(fired[4], 0);
  EXPECT_EQ(seeds.size(), 2000U);
  EXPECT_THAT(corners, testing::ElementsAre(0, 1, 2));
  EXPECT_NEAR(*angles.begin(), -14.8, 0.2);
  EXPECT_NEAR(*angles.rbegin(), 4.8, 0.2);
}

TEST(Draw, NoiseIsUniformAndUncorrelated) {
  const std::vector<double> noise = values_of(elastic_noise(0, {200, 200}));
  for (std::size_t lag = 0; lag < 6; ++lag) {
    double sum = 0;
    for (std::size_t i = lag; i < noise.size(); ++i) sum += noise[i] * noise[i - lag];
    EXPECT_NEAR(sum / noise.size(), lag == 0 ? 1 / 3.0 : 0, 0.005);
  }
}

TEST(Draw, ASeedKeepsItsMeaning) {
  EXPECT_THAT(
      values_of(elastic_noise(1, {1, 2})),
      testing::ElementsAre(49725 / 65536.0, 59507 / 65536.0, -43503 / 65536.0, 48259 / 65536.0));
  EXPECT_EQ(
      std::get<Rotate>(draw({{{1, Rotate{{0}}, Rotate{{1}}}}}, 1, 2).transform.steps[0]).degrees[0],
      0.995269118830326);
}

}  // namespace
}  // namespace framewell::test
