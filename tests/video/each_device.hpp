#pragma once

#include "video/fixture.hpp"

namespace framewell::test {

/// Between two host frames, in levels of RGB.
int largest_difference(const Frame& a, const Frame& b);
/// For host frames of one size and format.
bool same_planes(const FrameView& a, const FrameView& b);

/// The parameter says whether the device is a GPU.
class EachDevice : public VideoTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override;

  Frame on_host(const Frame& frame);
  bool same_picture(const Frame& frame, const Frame& on_cpu);
};

}  // namespace framewell::test

#define FRAMEWELL_ON_EACH_DEVICE(suite)                \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Bool(), \
                           [](const auto& test) { return test.param ? "gpu" : "cpu"; })
