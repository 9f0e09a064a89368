#include "heads/text_models.hpp"

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/image_input.hpp"
#include "heads/labels.hpp"
#include "heads/metadata.hpp"

namespace framewell {
namespace {

/// PaddleOCR's, except that it has no widest line; few are 53 times as wide as high.
constexpr PixelSize usual_page{960, 960};
constexpr PixelSize usual_line{2560, 48};

}  // namespace

namespace heads {

std::optional<Head> recognise_text(const TensorInfo& input, const std::vector<TensorInfo>& outputs,
                                   const Metadata& metadata) {
  if (outputs.size() != 1 || input.shape.size() != 4 || !is_float(outputs[0].type))
    return std::nullopt;
  const Shape& shape = outputs[0].shape;
  if (metadata.contains("character") && (shape.empty() || shape.size() == 3)) return Head::ctc;
  const auto named = [&](std::string_view last_layer) {
    const std::string& name = outputs[0].name;
    return input.name == "x" && (name.starts_with("fetch_name_") ||
                                 (name.starts_with(last_layer) && mentions(name, {".tmp_"})));
  };
  if (named("sigmoid_") && shape.size() == 4 && shape[1] == 1) return Head::db;
  if (named("softmax_") && shape.size() == 3 && input.shape[2] <= 64) return Head::ctc;
  return std::nullopt;
}

std::vector<std::string> choose_dictionary(const HeadSpec& head, const Metadata& metadata,
                                           const ModelOptions& options) {
  const bool from_file = !options.labels.empty();
  if (!from_file && !metadata.contains("character")) {
    fail(ErrorCode::invalid_model,
         "the ctc head needs the dictionary that the model was trained with; pass it as --labels");
  }
  const std::vector<std::string> entries =
      split_dictionary(from_file ? read_labels_text(options.labels) : metadata.at("character"));
  if (auto complete = complete_dictionary(entries, head.classes)) return std::move(*complete);
  fail(from_file ? ErrorCode::invalid_argument : ErrorCode::invalid_model,
       "the dictionary in {} has {} lines, but the model has {} classes, of which only the blank "
       "and a last space may be left out; pass its own dictionary as --labels",
       from_file ? options.labels.string() : "the metadata", entries.size(), head.classes);
}

}  // namespace heads

InputOptions with_text_size(const TensorInfo& input, const std::vector<TensorInfo>& outputs,
                            const Metadata& metadata, const ModelOptions& options) {
  InputOptions sized = options.input;
  const auto is = [&](Head kind) {
    if (options.head) return options.head == kind;
    if (metadata.contains("head")) return metadata.at("head") == to_string(kind);
    return heads::recognise_text(input, outputs, metadata) == kind;
  };
  if (input.shape.size() != 4 || !(is(Head::db) || is(Head::ctc))) return sized;
  const int rows = heads::has_channels_last(input.shape) ? 1 : 2;
  const PixelSize usual = is(Head::db) ? usual_page : usual_line;
  const auto fill = [&](std::optional<int>& side, int axis, int usual_side) {
    if (input.shape[axis] >= 0) return;
    if (!side && !metadata.contains("imgsz")) side = usual_side;
    // A detector joins its pyramid's levels, which it cannot do at other sizes.
    if (is(Head::db) && side > 0 && side < limits::frame_side) side = round_up(*side, side_step);
  };
  fill(sized.height, rows, usual.height);
  fill(sized.width, rows + 1, usual.width);
  return sized;
}

VisionSpec resized(VisionSpec vision, PixelSize size) {
  HeadSpec& head = vision.head;
  head.input_width = vision.preparation.width = size.width;
  head.input_height = vision.preparation.height = size.height;
  if (head.kind == Head::db) head.scores.frame_stride = std::int64_t{size.width} * size.height;
  return vision;
}

HeadSpec fitted_to(HeadSpec head, const Shape& first_output) {
  if (head.kind == Head::ctc && first_output.size() == 3) {
    head.cells = static_cast<int>(first_output[1]);
    head.scores.frame_stride = first_output[1] * head.classes;
  }
  return head;
}

}  // namespace framewell
