#pragma once

#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

/// A tensor's elements as a JSON array. Every value survives the way out and back, but for a NaN's
/// sign and payload.
namespace framewell::server::protocol {

/// An array holds the rest of the shape either flat, or as one array for each step of its axis.
/// `subject` begins a refusal, as "the data of the input 'x'".
Tensor read_json_data(std::string_view array, DataType type, const Shape& shape,
                      std::string_view subject);

/// Flat. JSON has no numbers for "NaN", "Infinity" and "-Infinity", so they are those strings.
void append_json_data(std::string& json, const Tensor& tensor);

}  // namespace framewell::server::protocol
