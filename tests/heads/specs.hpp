#pragma once

#include <stdexcept>

#include "heads/head.hpp"

namespace framewell::test {

/// A model as far as its head is concerned.
struct Signature {
  std::vector<TensorInfo> outputs;
  Metadata metadata;
  TensorInfo input{"images", DataType::float32, {1, 3, 640, 640}};
};

inline TensorInfo output(Shape shape, std::string name = "output") {
  return {std::move(name), DataType::float32, std::move(shape)};
}

/// Throws std::domain_error with the reason where the model is ambiguous.
inline VisionSpec describe(const Signature& model, const ModelOptions& options = {}) {
  std::string why;
  const auto vision = describe_vision(model.input, model.outputs, model.metadata, options, why);
  if (!vision) throw std::domain_error(why);
  return *vision;
}

inline HeadSpec head_of(Head kind, const std::vector<Shape>& shapes, int width, int height,
                        const Metadata& metadata = {}) {
  Signature model{.metadata = metadata};
  model.input.shape = {shapes[0][0], 3, height, width};
  for (const Shape& shape : shapes) model.outputs.push_back(output(shape));
  return describe(model, {.head = kind}).head;
}

}  // namespace framewell::test
