#pragma once

#include <string>
#include <variant>
#include <vector>

#include <framewell/tensor.hpp>

namespace framewell::server::protocol {

/// A tensor of the datatype BYTES.
struct Strings {
  Shape shape;
  std::vector<std::string> elements;
};

using OutputData = std::variant<Tensor, Strings>;

struct Output {
  std::string name;
  OutputData data;
  bool binary = false;
};

}  // namespace framewell::server::protocol
