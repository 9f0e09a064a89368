#include "cli/warp/array.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cli/io/text.hpp"
#include "cli/status.hpp"

namespace framewell::cli {
namespace {

/// Conversions pass through this many doubles at a time, so each type needs two loops, not eleven.
constexpr std::size_t values_at_once = 4096;

template <typename Visit>
auto with_element(DataType type, Visit visit) {
  using enum DataType;
  // clang-format off
  switch (type) {
    case float32: return visit(float{});
    case float64: return visit(double{});
    case int8: return visit(std::int8_t{});
    case int16: return visit(std::int16_t{});
    case int32: return visit(std::int32_t{});
    case int64: return visit(std::int64_t{});
    case uint8: case boolean: return visit(std::uint8_t{});
    case uint16: return visit(std::uint16_t{});
    case uint32: return visit(std::uint32_t{});
    case uint64: return visit(std::uint64_t{});
    default: fail(ErrorCode::internal, "{} cannot be converted", to_string(type));
  }
  // clang-format on
}

void for_each_run(const Array& array,
                  const std::function<void(std::size_t, std::span<double>)>& visit) {
  const std::size_t count = array.bytes().size() / size_of(array.type());
  std::vector<double> run;
  for (std::size_t first = 0; first < count; first += values_at_once) {
    run.resize(std::min(values_at_once, count - first));
    with_element(array.type(), [&]<typename Element>(Element) {
      std::copy_n(&array.elements<Element>()[first], run.size(), run.begin());
    });
    visit(first, run);
  }
}

}  // namespace

Array::Array(DataType type, Shape shape, Order order) : order_(order) {
  double bytes = static_cast<double>(size_of(type));
  for (const std::int64_t side : shape) {
    if (side < 1) refuse("an array of {} is empty", shape_text(shape));
    bytes *= static_cast<double>(side);
  }
  const std::int64_t host_memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  if (bytes > static_cast<double>(host_memory)) {
    fail(ErrorCode::limit_exceeded, "a {} array of {} is larger than the host's memory of {}",
         to_string(type), shape_text(shape), bytes_text(host_memory));
  }
  size_ = static_cast<std::size_t>(bytes);
  memory_.reset(new std::byte[size_]);
  Shape strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = order == Order::first_axis_fastest ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  view_ = {type, std::move(shape), memory_.get(), std::move(strides)};
}

Array Array::converted(DataType type, double slope, double intercept) const {
  if (type == view_.type && slope == 1 && intercept == 0) return *this;
  Array result(type, view_.shape, order_);
  const ValueRange range = range_of(type);
  const bool whole = !is_float(type);
  for_each_run(*this, [&](std::size_t first, std::span<double> run) {
    for (double& value : run) {
      value = value * slope + intercept;
      if (whole) value = std::clamp(std::nearbyint(value), range.least, range.most);
    }
    with_element(type, [&]<typename Element>(Element) {
      std::copy(run.begin(), run.end(), &result.elements<Element>()[first]);
    });
  });
  return result;
}

bool Array::fits(DataType type) const {
  const ValueRange range = range_of(type);
  bool all = true;
  for_each_run(*this, [&](std::size_t, std::span<double> run) {
    for (const double value : run) {
      all &= !std::isfinite(value) || (value >= range.least && value <= range.most);
    }
  });
  return all;
}

void Array::swap_byte_order() const {
  const std::span<std::byte> all = bytes();
  const std::int64_t size = size_of(view_.type);
  for (auto at = all.begin(); at != all.end(); at += size) std::reverse(at, at + size);
}

ValueRange range_of(DataType type) {
  if (type == DataType::boolean) return {0, 1};
  if (type == DataType::float16) return {-65504, 65504};
  return with_element(type, []<typename Element>(Element) {
    using Limits = std::numeric_limits<Element>;
    return ValueRange{static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
  });
}

bool is_float(DataType type) {
  return type == DataType::float16 || type == DataType::float32 || type == DataType::float64;
}

}  // namespace framewell::cli
