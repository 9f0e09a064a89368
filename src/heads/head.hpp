#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <framewell/model.hpp>
#include <framewell/result.hpp>

#include "heads/head_spec.hpp"
#include "warp/preparation.hpp"

namespace framewell {

/// How a model takes frames: what `describe_vision` decides from shapes, metadata and options.
struct VisionSpec {
  Preparation preparation;
  bool channels_last = false;          ///< The model's input is [N,H,W,C] and not [N,C,H,W].
  std::optional<Tensor> second_input;  ///< One item of it, which is the same for every frame.
  HeadSpec head;
  std::vector<std::string> labels;  ///< One for each class; its number where there is no name.
};

using Metadata = std::map<std::string, std::string>;

/// The concrete shape, for one frame or the export's fixed batch, of the model's only input.
/// Throws ErrorCode::invalid_argument, with the cause and the flag that helps, where the model
/// takes no frames or leaves its size open.
Shape image_input_shape(const std::vector<TensorInfo>& inputs, const Metadata& metadata,
                        const InputOptions& options);

/// The size options, with what is usual for a text model where they and the model leave it open.
InputOptions with_text_size(const TensorInfo& input, const std::vector<TensorInfo>& outputs,
                            const Metadata& metadata, const ModelOptions& options);

/// The same model at another input size. Not for detectors, whose cells depend on it.
VisionSpec resized(VisionSpec vision, PixelSize size);

/// A recogniser's head with as many steps as its output has; any other as it is.
HeadSpec fitted_to(HeadSpec head, const Shape& first_output);

/// The shapes are concrete. Returns nothing, and sets `why` to a message that asks for the flag,
/// where the model is ambiguous or its metadata is at fault. Throws where the options do not fit.
std::optional<VisionSpec> describe_vision(const TensorInfo& input,
                                          const std::vector<TensorInfo>& outputs,
                                          const Metadata& metadata, const ModelOptions& options,
                                          std::string& why);

/// Throws ErrorCode::invalid_argument for a threshold, count or class that makes no sense.
void check_request(const HeadSpec& head, const RequestOptions& options);

/// The CPU path for every head but raw: fills `result` from row `index` of dense host outputs.
void decode(const HeadSpec& head, std::span<const Tensor> outputs, int index,
            const Placement& placement, const RequestOptions& options, Result& result);

/// The `db` head on either device: the lines in one frame's map of probabilities, in the frame's
/// pixels. Only the first `shown_rows` of the map are read.
std::vector<TextLine> find_lines(const HeadSpec& head, const float* map, const Placement& placement,
                                 const RequestOptions& options);
int shown_rows(const HeadSpec& head, const Placement& placement);

/// What is left to do on the host once a head has run: the characters that a recogniser has put in
/// `classes` become text, and what was found in a region moves to its frame.
void finish_result(const HeadSpec& head, const std::vector<std::string>& labels, const Frame& frame,
                   const Region& region, Result& result);

}  // namespace framewell
