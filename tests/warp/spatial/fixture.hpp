#pragma once

#include <optional>

#include <framewell/runtime.hpp>
#include <framewell/warp.hpp>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "support/support.hpp"

namespace framewell::test {

inline constexpr BorderMode border_modes[] = {
    BorderMode::constant, BorderMode::grid_constant, BorderMode::nearest,  BorderMode::mirror,
    BorderMode::reflect,  BorderMode::wrap,          BorderMode::grid_wrap};
inline constexpr Interpolation interpolations[] = {Interpolation::nearest, Interpolation::linear,
                                                   Interpolation::cubic, Interpolation::vote};

inline Tensor written_by(DataType type, const Shape& shape,
                         const std::function<void(const OutputTensor&)>& write) {
  return Tensor::make(type, shape, [&](std::span<std::byte> to) {
    write({type, shape, to.data()});
  });
}

inline std::vector<double> values_of(const Tensor& tensor) { return elements_of<double>(tensor); }

/// Infinite for other shapes or a NaN.
inline double largest_gap(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape()) return INFINITY;
  const std::vector<double> left = values_of(a), right = values_of(b);
  double gap = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (std::isnan(left[i] - right[i])) return INFINITY;
    gap = std::max(gap, std::abs(left[i] - right[i]));
  }
  return gap;
}

/// The same bytes, seen another way.
inline Tensor seen_as(const Tensor& tensor, Shape shape, Shape strides, std::int64_t first = 0) {
  const auto* data = static_cast<const std::byte*>(tensor.view().data);
  return Tensor(
      {tensor.type(), std::move(shape), data + first * size_of(tensor.type()), std::move(strides)},
      tensor.owner());
}

inline Tensor dense_copy(const Tensor& tensor) {
  return tensor_of(tensor.type(), tensor.shape(), values_of(tensor));
}

/// Its parameter is the device.
class Warping : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      runtime.emplace(RuntimeOptions{.devices = GetParam()});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_unavailable) throw;
      return skip_without_gpu(error.what());
    }
    warper.emplace(*runtime);
  }

  /// For an array with no channel axis, unless the transform keeps its shape.
  Tensor warped(const Transform& transform, const Tensor& input, const WarpOptions& options = {},
                std::optional<DataType> type = {}) const {
    const Shape shape = options.channels == ChannelAxis::none
                            ? output_shape(transform, input.shape())
                            : input.shape();
    return written_by(type.value_or(input.type()), shape, [&](const OutputTensor& output) {
      warper->warp(transform, input.view(), output, options);
    });
  }

  Tensor coordinates(const Transform& transform, const Shape& input, bool centred = false) const {
    Shape shape = output_shape(transform, input);
    shape.insert(shape.begin(), std::ssize(input));
    return written_by(DataType::float64, shape, [&](const OutputTensor& output) {
      warper->coordinates(transform, input, output, {centred});
    });
  }

  std::optional<Runtime> runtime;
  std::optional<Warper> warper;
};

}  // namespace framewell::test
