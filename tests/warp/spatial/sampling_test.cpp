#include <set>

#include "warp/spatial/fixture.hpp"

namespace framewell::test {
namespace {

using namespace steps;
using testing::Each;
using testing::ElementsAre;

const Transform askew{{Rotate{{25}}, Scale{{0.8}}}};

/// Samples a row at these places.
Transform to_places(const std::vector<double>& places) {
  const std::int64_t count = std::ssize(places);
  std::vector<double> shifts(2 * count);
  for (int i = 0; i < count; ++i) shifts[count + i] = places[i] - i;
  const Tensor field = tensor_of(DataType::float32, {2, 1, count}, shifts);
  return {{Patch{{1, count}, {0, 0}}, Displace{field.view(), field.owner()}}};
}

TEST_P(Warping, BordersHaveSciPysValues) {
  // Of map_coordinates([1, 5, 2, 7], places, order=3, cval=-1), in the order of border_modes.
  const std::vector<double> places{-30, -3, -0.7, -0.3, 3.3, 3.7, 6, 9};
  const std::vector<double> expected[] = {
      {-1, -1, -1, -1, -1, -1, -1, -1},         {-1, -1, -0.807, -0.091, 5.475, 1.547, -1, -1},
      {1, 1, 0.665, 0.464, 7.633, 7.395, 7, 7}, {1, 7, 4.077, 1.839, 6.008, 3.286, 1, 7},
      {2, 2, 0.134, 0.134, 8.024, 8.024, 5, 5}, {7, 7, 3.286, 6.008, 1.839, 4.077, 1, 1},
      {2, 5, 5.688, 2.469, 5.688, 2.469, 2, 5}};
  const Tensor row = tensor_of<double>(DataType::float32, {1, 4}, {1, 5, 2, 7});
  for (const BorderMode border : border_modes) {
    EXPECT_THAT(values_of(warped(to_places(places), row, {Interpolation::cubic, border, -1})),
                testing::Pointwise(testing::DoubleNear(6e-4), expected[static_cast<int>(border)]));
  }
}

TEST_P(Warping, FarCoordinatesAreSafeAndNaNGivesTheFill) {
  const Tensor row = tensor_of<double>(DataType::float32, {1, 4}, {3, 3, 3, 3});
  const Tensor volume = random_tensor({3, 4, 5}, 1, 3, 3);
  for (const BorderMode border : border_modes) {
    const double beyond = border <= BorderMode::grid_constant ? -1 : 3;
    for (const Interpolation kind : interpolations) {
      const WarpOptions options{kind, border, -1};
      const auto is_beyond = Each(testing::DoubleNear(beyond, 1e-4));
      EXPECT_THAT(
          values_of(warped(to_places({3e38, -3e38, 0x1p31, -0x1p31, 0x1p30, -1e9}), row, options)),
          is_beyond);
      EXPECT_THAT(values_of(warped(to_places({NAN}), row, options)), Each(-1));
      EXPECT_THAT(values_of(warped(to_places({INFINITY, -INFINITY}), row, options)),
                  Each(testing::AnyOf(-1, testing::DoubleNear(beyond, 1e-4))));
      for (const double far : {1e9, -4e9, 1e300}) {
        EXPECT_THAT(values_of(warped({{Translate{{far, -far, far}}}}, volume, options)), is_beyond);
      }
      EXPECT_THAT(values_of(warped({{Elastic{1, 1e30}}}, volume, options)), is_beyond);
    }
  }
  const Tensor ramp = tensor_of<double>(DataType::float32, {1, 3}, {0, 1, 2});
  EXPECT_THAT(
      values_of(warped({{Translate{{0, 3e12 + 1}}}}, ramp, {.border = BorderMode::grid_wrap})),
      ElementsAre(2, 0, 1));
}

TEST_P(Warping, StridesMakeNoDifference) {
  const Tensor memory = random_tensor({8, 12, 20}, 5);
  for (const Tensor& input : {seen_as(memory, {20, 12, 8}, {1, 20, 240}),
                              seen_as(memory, {8, 12, 20}, {-240, 20, -1}, 1699),
                              seen_as(memory, {4, 12, 7}, {480, 0, 3})}) {
    for (const Interpolation kind : interpolations) {
      const Tensor expected = warped(askew, dense_copy(input), {kind});
      EXPECT_EQ(largest_gap(warped(askew, input, {kind}), expected), 0);

      const Shape& shape = input.shape();
      const Shape strides{2, -2 * shape[0] * shape[2], 2 * shape[0]};
      std::vector<float> room(2 * element_count(shape), 77);
      float* first = &room[(1 - shape[1]) * strides[1]];
      warper->warp(askew, input.view(), {DataType::float32, shape, first, strides}, {kind});
      EXPECT_EQ(largest_gap(Tensor({DataType::float32, shape, first, strides}), expected), 0);
      EXPECT_EQ(std::count(room.begin(), room.end(), 77), element_count(shape));
    }
  }
}

TEST_P(Warping, ChannelsFirstOrLastAreEachWarpedAlone) {
  const Tensor first = random_tensor({3, 10, 14}, 6);
  const Tensor last = dense_copy(seen_as(first, {10, 14, 3}, {14, 1, 140}));
  for (const Interpolation kind : interpolations) {
    const Tensor planes =
        warped(askew, first, {kind, BorderMode::grid_constant, 2, ChannelAxis::first});
    const Tensor pixels =
        warped(askew, last, {kind, BorderMode::grid_constant, 2, ChannelAxis::last});
    for (int channel = 0; channel < 3; ++channel) {
      const Tensor alone = warped(askew, seen_as(first, {10, 14}, {14, 1}, channel * 140),
                                  {kind, BorderMode::grid_constant, 2});
      EXPECT_EQ(largest_gap(seen_as(planes, {10, 14}, {14, 1}, channel * 140), alone), 0);
      EXPECT_EQ(largest_gap(seen_as(pixels, {10, 14}, {42, 3}, channel), alone), 0);
    }
  }
}

TEST_P(Warping, EveryTypeIsFloat32RoundedAndClamped) {
  using enum DataType;
  const std::tuple<DataType, double, double> ranges[] = {{uint8, 0, 255},
                                                         {int16, -32768, 32767},
                                                         {uint16, 0, 65535},
                                                         {int32, -1e6, 1e6},
                                                         {float16, -9, 9}};
  for (const auto& [type, low, high] : ranges) {
    const Tensor input = random_tensor({5, 8, 9}, 7, low, high, type);
    const Tensor floats = tensor_of(float32, input.shape(), values_of(input));
    for (const Interpolation kind : interpolations) {
      const Tensor exact = warped(askew, floats, {kind});
      EXPECT_EQ(largest_gap(warped(askew, input, {kind}, float32), exact), 0);
      std::vector<double> expected = values_of(exact);
      for (double& value : expected) {
        if (type != float16)
          value = std::round(type == int32 ? value : std::clamp(value, low, high));
      }
      EXPECT_EQ(largest_gap(warped(askew, input, {kind}), tensor_of(type, input.shape(), expected)),
                0)
          << to_string(type);
    }
  }
}

TEST_P(Warping, LabelsStayLabelsAndFollowTheImage) {
  for (const double label : {10.0, 2147483645.0}) {
    std::vector<double> values = values_of(random_tensor({9, 10, 11}, 8));
    for (double& value : values) value = value > 0 ? label : 0;
    const Tensor labels = tensor_of(DataType::int32, {9, 10, 11}, values);
    const Transform transform{{Rotate{{10, 20, 30}}, Elastic{2, 20, 9}}};
    const auto nearest = values_of(warped(transform, labels, {Interpolation::nearest}));
    EXPECT_THAT(std::set(nearest.begin(), nearest.end()), ElementsAre(0, label));
    // Between two labels, the vote goes to the one that the linear image is nearer to.
    std::vector<double> image = values_of(warped(transform, labels, {}, DataType::float32));
    for (double& value : image) value = value > label / 2 ? label : 0;
    EXPECT_EQ(values_of(warped(transform, labels, {Interpolation::vote})), image);
  }
}

TEST_P(Warping, AVoteJoinsTheWeightsOfEqualLabels) {
  const auto vote = [&](const std::vector<double>& labels, double at) {
    return values_of(warped({{Translate{{-at, -at}}}}, tensor_of(DataType::int16, {2, 2}, labels),
                            {Interpolation::vote}))[0];
  };
  EXPECT_EQ(vote({1, 7, 7, 3}, 0.4), 7);
  EXPECT_EQ(vote({1, 7, 7, 3}, 0.2), 1);
  EXPECT_EQ(vote({5, -2, 7, 3}, 0.5), -2);
}

TEST_P(Warping, AFillOfNaNMarksOnlyWhatLiesOutside) {
  const Tensor row = tensor_of<double>(DataType::float32, {1, 3}, {1, 2, 3});
  for (const BorderMode border : {BorderMode::constant, BorderMode::grid_constant}) {
    EXPECT_THAT(values_of(warped({{Translate{{0, -1}}}}, row, {.border = border, .fill = NAN})),
                ElementsAre(2, 3, testing::IsNan()));
  }
}

}  // namespace
}  // namespace framewell::test
