#include "cli/model_inputs.hpp"

#include <algorithm>

#include "cli/io/text.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

const TensorInfo& input_named(const ModelInfo& model, const std::string& name,
                              std::string_view flag) {
  std::string names;
  for (const TensorInfo& input : model.inputs) {
    if (input.name == name || (name.empty() && model.inputs.size() == 1)) return input;
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", input.name);
  }
  if (names.empty()) refuse("{}: the model has no inputs", flag);
  if (name.empty()) refuse("{} needs NAME= before its value, with one of {}", flag, names);
  refuse("{}: the model has no input '{}'; it takes {}", flag, name, names);
}

Shape shape_to_load(const TensorInfo& input, const Shape& shape) {
  Shape loaded = shape;
  if (!loaded.empty() && !input.shape.empty() && input.shape[0] == 1) loaded[0] = 1;
  const auto fits = [](std::int64_t declared, std::int64_t side) {
    return declared < 0 || declared == side;
  };
  if (!std::equal(input.shape.begin(), input.shape.end(), loaded.begin(), loaded.end(), fits)) {
    refuse("the input '{}' must have the shape {}, not {}", input.name, shape_text(input.shape),
           shape_text(shape));
  }
  return loaded;
}

}  // namespace framewell::cli
