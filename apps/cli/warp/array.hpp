#pragma once

#include <memory>
#include <span>

#include <framewell/warp.hpp>

namespace framewell::cli {

/// A host array with no gaps. Unlike a Tensor it can be written, and can pass 2 GiB.
class Array {
 public:
  enum class Order { last_axis_fastest, first_axis_fastest };

  Array() = default;
  /// Refuses one that is empty, or larger than the host's memory.
  Array(DataType type, Shape shape, Order order = Order::last_axis_fastest);

  DataType type() const { return view_.type; }
  const Shape& shape() const { return view_.shape; }
  std::span<std::byte> bytes() const { return {memory_.get(), size_}; }
  template <typename Element>
  std::span<Element> elements() const {
    return {static_cast<Element*>(view_.data), size_ / sizeof(Element)};
  }

  TensorView input() const { return {view_.type, view_.shape, view_.data, view_.strides}; }
  const OutputTensor& output() const { return view_; }

  /// Each value times `slope` plus `intercept`, rounded and clamped. Not from or to float16.
  Array converted(DataType type, double slope = 1, double intercept = 0) const;
  /// Whether every value lies in the range of that type.
  bool fits(DataType type) const;
  void swap_byte_order() const;

 private:
  OutputTensor view_;
  Order order_ = Order::last_axis_fastest;
  std::shared_ptr<std::byte[]> memory_;
  std::size_t size_ = 0;
};

struct ValueRange {
  double least = 0;
  double most = 0;
};

ValueRange range_of(DataType type);
bool is_float(DataType type);

}  // namespace framewell::cli
