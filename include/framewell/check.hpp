#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/runtime.hpp>

namespace framewell {

struct CheckOptions {
  RuntimeOptions runtime;  ///< It needs a GPU.
  ModelOptions model;
  Frame frame;          ///< In host memory. Prepared as Engine::prepare does, for the first input.
  NamedTensors inputs;  ///< In host memory. Inputs that neither gives are random.
  int batch = 1;        ///< Each batch size has kernels of its own.
  /// The largest error that agrees. Unset means 0.01 in float16, and 0.001 in float32.
  std::optional<double> tolerance;
};

/// How far one of the model's outputs is from ONNX Runtime's.
struct OutputDifference {
  std::string name;
  std::string part;  ///< "boxes" or "scores" where one output holds both. Otherwise empty.
  /// The L2 norm of the difference, over that of ONNX Runtime's values. Infinite where only one of
  /// the two has a NaN or an infinity.
  double error = 0;
  double largest_difference = 0;  ///< Between two single values.
  /// ONNX Runtime's values are under 0.001 on average, so the error is measured against that.
  bool near_zero = false;
};

/// The first layer whose results differ.
struct DifferingLayer {
  std::string name;  ///< Of the model's node.
  std::string op;
  /// The earlier nodes that must run on the GPU too for the difference to show. A few are fused
  /// with it; over many, rounding has built up.
  std::vector<std::string> together_with;
  double error = 0;         ///< Of what these nodes give, from ONNX Runtime's inputs.
  double output_error = 0;  ///< What that alone does to the model's outputs.
};

struct CheckReport {
  std::string device;
  double tolerance = 0;
  bool agrees = false;
  std::vector<OutputDifference> outputs;
  /// Where they disagree, and a layer is to blame.
  std::optional<DifferingLayer> first_difference;
  std::vector<std::string> float32_layers;  ///< As in EngineStats.
};

/// Runs a model on the `cuda` back end and on ONNX Runtime's CPU provider, and compares the two.
/// Where they disagree it compiles parts of the model, which takes as long as several loads.
FRAMEWELL_API CheckReport check(const std::filesystem::path& model,
                                const CheckOptions& options = {});

}  // namespace framewell
