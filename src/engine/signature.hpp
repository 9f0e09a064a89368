#pragma once

#include <optional>
#include <vector>

#include <framewell/model.hpp>

/// Checks what callers give against the inputs that a model declares.
namespace framewell {

/// One for each of a model's inputs, in order.
using Shapes = std::vector<Shape>;

/// The first side that all the shapes share, if they do.
std::optional<std::int64_t> common_rows(const Shapes& shapes);
Shapes with_rows(Shapes shapes, std::int64_t rows);
/// With one row, where they have a number of rows in common.
Shapes without_rows(const Shapes& shapes);

Shapes shapes_of(const std::vector<TensorInfo>& tensors);
Shapes shapes_of(const std::vector<Tensor>& tensors);
std::string to_string(const Shapes& shapes);

/// The tensors in the model's order. Throws for a wrong name, type or shape, showing what was
/// expected and what was given. With `any_rows`, a batch of 1 in the model stands for any number.
std::vector<Tensor> match_inputs(const std::vector<TensorInfo>& inputs, const NamedTensors& given,
                                 bool any_rows);

/// Where the input of this name is. No name means the only one.
std::size_t input_index(const std::vector<TensorInfo>& inputs, const std::string& name);

/// Throws unless the shape is one that the input can have.
void check_fills_in(const TensorInfo& input, const Shape& shape);

/// The declared shapes, with the hints in their place and 1 for an open batch. Axes may stay open.
Shapes apply_hints(const std::vector<TensorInfo>& inputs,
                   const std::map<std::string, Shape>& hints);

bool is_concrete(const Shapes& shapes);

}  // namespace framewell
