#include "engine/signature.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

bool fits(const Shape& declared, const Shape& given) {
  return std::ranges::equal(declared, given, [](std::int64_t expected, std::int64_t side) {
    return side >= 0 && (expected < 0 || side == expected);
  });
}

std::string describe(const std::vector<TensorInfo>& inputs) {
  std::string text;
  for (const TensorInfo& input : inputs) {
    text += fmt::format("{}'{}' {} {}", text.empty() ? "" : ", ", input.name, to_string(input.type),
                        to_string(input.shape));
  }
  return text;
}

void check_name(const std::vector<TensorInfo>& inputs, const std::string& name) {
  if (std::ranges::find(inputs, name, &TensorInfo::name) == inputs.end()) {
    fail(ErrorCode::invalid_argument, "the model has no input '{}'; it takes {}", name,
         describe(inputs));
  }
}

}  // namespace

std::optional<std::int64_t> common_rows(const Shapes& shapes) {
  const auto differs = [&](const Shape& shape) {
    return shape.empty() || shape[0] != shapes[0][0];
  };
  if (shapes.empty() || std::ranges::any_of(shapes, differs)) return std::nullopt;
  return shapes[0][0];
}

Shapes with_rows(Shapes shapes, std::int64_t rows) {
  for (Shape& shape : shapes) shape.at(0) = rows;
  return shapes;
}

Shapes without_rows(const Shapes& shapes) {
  return common_rows(shapes) ? with_rows(shapes, 1) : shapes;
}

Shapes shapes_of(const std::vector<TensorInfo>& tensors) {
  Shapes shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(), &TensorInfo::shape);
  return shapes;
}

Shapes shapes_of(const std::vector<Tensor>& tensors) {
  Shapes shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(), &Tensor::shape);
  return shapes;
}

std::string to_string(const Shapes& shapes) {
  std::string text;
  for (const Shape& shape : shapes) text += (text.empty() ? "" : " ") + to_string(shape);
  return text;
}

std::vector<Tensor> match_inputs(const std::vector<TensorInfo>& inputs, const NamedTensors& given,
                                 bool any_rows) {
  for (const auto& entry : given) check_name(inputs, entry.first);
  std::vector<Tensor> tensors;
  for (const TensorInfo& input : inputs) {
    const auto found = given.find(input.name);
    if (found == given.end()) {
      fail(ErrorCode::invalid_argument, "the input '{}' is missing; the model takes {}", input.name,
           describe(inputs));
    }
    const Tensor& tensor = tensors.emplace_back(found->second);
    Shape expected = input.shape;
    if (any_rows) expected.at(0) = -1;
    if (tensor.type() != input.type || !fits(expected, tensor.shape())) {
      fail(ErrorCode::invalid_argument, "the input '{}' must be {} {}, but {} {} was given",
           input.name, to_string(input.type), to_string(input.shape), to_string(tensor.type()),
           to_string(tensor.shape()));
    }
  }
  const Shapes shapes = shapes_of(tensors);
  const std::optional<std::int64_t> rows = common_rows(shapes);
  if (rows == 0 || (any_rows && !rows)) {
    fail(ErrorCode::invalid_argument,
         "the inputs must have one number of rows, of at least 1, but {} was given",
         to_string(shapes));
  }
  return tensors;
}

std::size_t input_index(const std::vector<TensorInfo>& inputs, const std::string& name) {
  if (name.empty() && inputs.size() == 1) return 0;
  check_name(inputs, name);
  return std::ranges::find(inputs, name, &TensorInfo::name) - inputs.begin();
}

void check_fills_in(const TensorInfo& input, const Shape& shape) {
  if (!fits(input.shape, shape) || checked_bytes(input.type, shape) == 0) {
    fail(ErrorCode::invalid_argument, "the shape of '{}' must fill in {}, but {} was given",
         input.name, to_string(input.shape), to_string(shape));
  }
}

Shapes apply_hints(const std::vector<TensorInfo>& inputs,
                   const std::map<std::string, Shape>& hints) {
  Shapes shapes = shapes_of(inputs);
  for (Shape& shape : shapes) {
    if (!shape.empty() && shape[0] < 0) shape[0] = 1;
  }
  for (const auto& [name, hint] : hints) {
    const std::size_t index = input_index(inputs, name);
    check_fills_in(inputs[index], hint);
    shapes[index] = hint;
  }
  return shapes;
}

bool is_concrete(const Shapes& shapes) {
  return std::ranges::all_of(shapes, [](const Shape& shape) { return fits(shape, shape); });
}

}  // namespace framewell
