#pragma once

#include <string>
#include <string_view>

#include <framewell/tensor.hpp>

#include "server/http/message.hpp"
#include "server/protocol/members.hpp"
#include "server/protocol/outline.hpp"

namespace framewell::server::protocol {

/// An input whose data has been found but not read, so that a refusal can come first.
struct Input {
  std::string name;
  DataType type = DataType::float32;
  Shape shape;            ///< Within the library's limits.
  std::string_view json;  ///< In the request's body. Empty if it is binary.
  SharedBytes binary;

  /// Binary data stays in the body, unless it is not aligned there.
  Tensor read() const;
};

/// Takes its binary data, if it has any, off the front of `binary`.
Input describe_input(const nlohmann::json& value, const Outline& outline, SharedBytes& binary);

/// Refuses an input's or output's parameters that ask for it.
void check_no_shared_memory(const Members& parameters);
[[noreturn]] void refuse_shared_memory();

}  // namespace framewell::server::protocol
