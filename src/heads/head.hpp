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
  bool channels_last = false;  ///< The model's input is [N,H,W,C] and not [N,C,H,W].
  std::optional<Tensor>
      mask;  ///< All ones: one item of a second input that marks the valid pixels.
  HeadSpec head;
  std::vector<std::string> labels;  ///< One for each class; its number where there is no name.
};

using Metadata = std::map<std::string, std::string>;

/// The concrete shape, for one frame or the export's fixed batch, of the model's only input.
/// Throws ErrorCode::invalid_argument, with the cause and the flag that helps, where the model
/// takes no frames or leaves its size open.
Shape image_input_shape(const std::vector<TensorInfo>& inputs, const Metadata& metadata,
                        const InputOptions& options);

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

}  // namespace framewell
