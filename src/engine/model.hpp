#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "backend/backend.hpp"
#include "engine/canvases.hpp"
#include "graph/import.hpp"

namespace framewell {

/// All that is known of a model before a back end is chosen.
struct Model {
  std::shared_ptr<const graph::Graph> graph;
  std::string fingerprint;  ///< See graph::Import.
  ModelInfo info;
  Ranges ranges;
  /// The shapes to warm up for raw tensors: steps across the ranges, and then the user's hint.
  std::vector<Shapes> tensor_shapes;
  std::optional<VisionSpec> vision;  ///< At the largest of the canvases.
  std::optional<Canvases> canvases;
  /// The program that showed its outputs' shapes, kept so that compiling need not lower it again.
  std::shared_ptr<graph::Program> lowered;
  Shapes lowered_at;
  /// Batch 1 is baked into every input and output, so a request of many rows is many runs.
  bool batch_of_one = false;
  std::optional<Error> not_cuda;  ///< What keeps it off the `cuda` back end.
};

/// Runs the model once, for outputs whose shapes are neither declared nor can be worked out.
using Probe = std::function<std::vector<Tensor>(const std::vector<Tensor>& inputs)>;

/// Checks the options, and imports the model.
Model read_model(const std::filesystem::path& path, const ModelOptions& options,
                 const Probe& probe = {});
Model understand(graph::Import imported, const ModelOptions& options, const Probe& probe);

std::string name_of(const std::filesystem::path& path, const ModelOptions& options);

}  // namespace framewell
