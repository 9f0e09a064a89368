#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heads/head.hpp"

namespace framewell::heads {

/// What a model shows of its head.
struct Evidence {
  const std::vector<TensorInfo>& outputs;
  const Metadata& metadata;
  std::int64_t batch = 1;
  int width = 0;  ///< Of the input.
  int height = 0;
  int names = 0;  ///< How many classes have names; 0 where that is unknown.
};

/// Whether the output holds floats, with a row for each frame and this many axes.
bool has_rows(const Evidence& model, const TensorInfo& output, std::size_t rank);

/// The length of an output like [N,L] or [N,L,1,1]; else 0.
std::int64_t vector_length(const Evidence& model, const TensorInfo& output);

/// How many cells the grids of strides `finest`, twice that, and so on to `coarsest` have.
std::int64_t grid_cells(const Evidence& model, int finest, int coarsest);

/// Whether one of YOLO's usual pyramids has so many cells, at `anchors` for each position.
bool is_pyramid(const Evidence& model, std::int64_t cells, int anchors);

struct DetrOutputs {
  int logits = 0;
  int boxes = 0;
};

/// The first two outputs, if they are [N,Q,C] and [N,Q,4] in either order.
std::optional<DetrOutputs> detr_outputs(const Evidence& model);

struct ListedOutputs {
  int class_ids = 0;
  int boxes = 0;
  int scores = 0;
};

/// The outputs, if they are int64 `labels` [N,K], `boxes` [N,K,4] and `scores` [N,K] in any order.
std::optional<ListedOutputs> listed_outputs(const Evidence& model);

/// Whether the outputs after the first are at most the undecoded grids of an older YOLOv5 export.
bool has_one_result(const Evidence& model);

/// Whether the metadata tells of masks, key points or angles, which share a row with the classes.
bool has_other_task(const Evidence& model);

/// Whether the output's name suits a classification or an embedding head.
bool named_as(Head kind, const TensorInfo& output);

/// As "output is [1,84,8400]", for messages.
std::string describe_outputs(const Evidence& model);

/// Returns nothing where the model is ambiguous.
std::optional<Head> recognise(const Evidence& model);

/// Throws `code` where the outputs cannot be those of this head.
HeadSpec lay_out(Head kind, const Evidence& model, ErrorCode code);

}  // namespace framewell::heads
