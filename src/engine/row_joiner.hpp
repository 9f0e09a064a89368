#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include <framewell/tensor.hpp>

namespace framewell {

/// Joins the outputs of a request's rows along their first axis, in whatever order they come.
class RowJoiner {
 public:
  /// Throws where an output's shape is not that of the other rows'.
  void add(std::int64_t row, std::int64_t rows, const NamedTensors& outputs);
  /// Once every row has been added.
  NamedTensors joined() const;

 private:
  struct Output {
    Tensor whole;
    std::span<std::byte> bytes;  ///< Of `whole`, which nobody else sees until it is complete.
  };

  std::map<std::string, Output> outputs_;
};

}  // namespace framewell
