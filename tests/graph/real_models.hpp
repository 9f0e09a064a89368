#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell::test {

/// One of the trained models in FRAMEWELL_TEST_DATA.
struct RealModel {
  std::string name;
  Shape shape;
  /// What it was trained to look at, a little different in each frame. On anything else its scores
  /// are all but zero or undecided, and their relative error says nothing.
  std::function<float(std::int64_t frame, std::int64_t y, std::int64_t x)> scene;

  std::filesystem::path path() const;
  Tensor picture(unsigned frame) const;
};

std::vector<RealModel> real_models();

}  // namespace framewell::test
