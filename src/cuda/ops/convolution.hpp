#pragma once

#include <optional>

#include "cuda/ops/plan.hpp"

namespace framewell::cuda {

/// One operation after a convolution, on the result so far.
struct Pointwise {
  enum class Kind { add, multiply, relu, sigmoid, silu, tanh };

  Kind kind = Kind::add;
  int operand = -1;            ///< The other side of a sum or product.
  std::optional<float> limit;  ///< Where a ReLU levels off.
};

struct TensorLayout {
  Shape shape;
  Shape strides;
};

/// A convolution as cuDNN sees it, for a whole batch.
struct ConvProblem {
  DataType type = DataType::float16;
  graph::Window window;
  std::vector<TensorLayout> operands;  ///< Output, input, filter, and then the epilogue's.
  std::vector<Pointwise> epilogue;
};

/// The filter order that cuDNN's tensor-core engines take.
inline graph::AxisOrder cudnn_filter_order() { return graph::channels_last(4); }

/// Nothing for a grouped convolution, or an epilogue that is not a chain of Pointwise. The third
/// operand is the step's filter, which may be packed later.
std::optional<Recipe> convolution_recipe(const graph::Program& program, const graph::Step& step,
                                         int items, int candidates);

/// The first that cuDNN's heuristic offers.
Plans cudnn_plans(const ConvProblem& problem, int candidates, Libraries& libraries);
Plans restore_cudnn_plan(Libraries& libraries, const std::string& saved);

}  // namespace framewell::cuda
