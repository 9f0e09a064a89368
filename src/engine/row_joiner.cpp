#include "engine/row_joiner.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {

void RowJoiner::add(std::int64_t row, std::int64_t rows, const NamedTensors& outputs) {
  for (const auto& [name, part] : outputs) {
    Shape shape = part.shape();
    if (!shape.empty()) shape[0] *= rows;
    if (!outputs_.contains(name)) {
      Output output;
      output.whole =
          Tensor::make(part.type(), shape, [&](std::span<std::byte> to) { output.bytes = to; });
      outputs_.emplace(name, std::move(output));
    }
    const Output& output = outputs_.at(name);
    if (shape.empty() || shape != output.whole.shape()) {
      fail(ErrorCode::unsupported,
           "row {} gives '{}' the shape {}, which cannot be joined with the other rows'; send one "
           "row at a time",
           row, name, to_string(part.shape()));
    }
    std::ranges::copy(part.bytes(), output.bytes.data() + row * std::ssize(part.bytes()));
  }
}

NamedTensors RowJoiner::joined() const {
  NamedTensors tensors;
  for (const auto& [name, output] : outputs_) tensors.emplace(name, output.whole);
  return tensors;
}

}  // namespace framewell
