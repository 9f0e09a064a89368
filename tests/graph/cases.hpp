#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "support/model_builder.hpp"

namespace framewell::test {

/// A small model that exercises some operators on awkward shapes.
struct Case {
  std::string name;
  std::function<void(ModelBuilder&)> build;
  int opset = 17;

  ModelBuilder model() const;
};

inline std::ostream& operator<<(std::ostream& out, const Case& each) { return out << each.name; }

/// Every supported operator is in at least one.
const std::vector<Case>& operator_cases();

/// For a model's declared inputs. An open axis is left empty.
std::vector<Shape> input_shapes(const graph::Graph& graph);
std::vector<Tensor> random_inputs(const graph::Graph& graph, const std::vector<Shape>& shapes,
                                  unsigned seed);

}  // namespace framewell::test
