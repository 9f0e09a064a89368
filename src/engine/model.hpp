#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/signature.hpp"
#include "graph/graph.hpp"
#include "heads/head.hpp"

namespace framewell {

/// All that is known of a model before a back end is chosen.
struct Model {
  std::shared_ptr<const graph::Graph> graph;
  ModelInfo info;
  /// The input shapes to warm up: the image's first, if there is one, then the user's hint.
  std::vector<Shapes> known_shapes;
  std::optional<VisionSpec> vision;  ///< At the first of the known shapes.
  /// Batch 1 is baked into every input and output, so a request of many rows is many runs.
  bool batch_of_one = false;
  std::optional<Error> not_cuda;  ///< What keeps it off the `cuda` back end.
};

/// Runs the model once, for outputs whose shapes are neither declared nor can be worked out.
using Probe = std::function<std::vector<Tensor>(const std::vector<Tensor>& inputs)>;

/// Checks the options, and imports the model.
Model read_model(const std::filesystem::path& path, const ModelOptions& options,
                 const Probe& probe = {});

}  // namespace framewell
