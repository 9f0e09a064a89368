#pragma once

#include <cstdint>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell {

float half_to_float(std::uint16_t half);
/// Rounds to the nearest, ties to even.
std::uint16_t float_to_half(float value);

/// One element of a host array, converted as C would. T is float, double or std::int64_t.
template <typename T>
T load_element(DataType type, const void* data, std::int64_t index);
template <typename T>
void store_element(DataType type, void* data, std::int64_t index, T value);

/// A host tensor's elements in row-major order, whatever its type and strides.
template <typename T>
std::vector<T> elements_of(const Tensor& tensor);

template <typename T>
Tensor tensor_of(DataType type, Shape shape, const std::vector<T>& elements);

}  // namespace framewell
