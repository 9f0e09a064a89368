#include "core/fail.hpp"
#include "heads/evidence.hpp"
#include "heads/image_input.hpp"
#include "heads/labels.hpp"
#include "heads/literal.hpp"
#include "heads/metadata.hpp"
#include "heads/text_models.hpp"

namespace framewell {
namespace {

using namespace heads;
using Names = std::vector<std::string>;

/// As "yolov5, yolov8".
std::string heads_that_fit(const Evidence& model) {
  std::string names;
  for (const Head kind : {Head::yolov5, Head::yolov8, Head::yolo_end_to_end, Head::yolox,
                          Head::detr, Head::classification, Head::embedding}) {
    try {
      lay_out(kind, model, ErrorCode::invalid_model);
    } catch (const Error&) {
      continue;
    }
    names.append(names.empty() ? "" : ", ").append(to_string(kind));
  }
  return names;
}

Head choose_head(const TensorInfo& input, Evidence model, const ModelOptions& options, int labels) {
  if (options.head) return *options.head;
  if (const auto stated = metadata_choice(model.metadata, "head", Head::raw)) return *stated;
  if (const auto head = recognise_text(input, model.outputs, model.metadata)) return *head;
  if (const auto head = recognise(model)) return *head;
  // A labels file only breaks a tie, or one that is a line short would pass for another head's.
  model.names = labels;
  if (const auto head = labels > 0 ? recognise(model) : std::nullopt) return *head;
  const std::string fitting = heads_that_fit(model);
  if (fitting.empty()) {
    fail(ErrorCode::invalid_model, "the model's {}, which no head decodes; pass --head raw",
         describe_outputs(model));
  }
  fail(ErrorCode::invalid_model,
       "the model's {}, which more than one head could mean; pass --head with {} or raw",
       describe_outputs(model), fitting);
}

Names choose_labels(const HeadSpec& head, const ModelOptions& options, Names from_file,
                    std::optional<Names> from_metadata) {
  if (!from_file.empty() && std::ssize(from_file) != head.classes) {
    fail(ErrorCode::invalid_argument,
         "the labels file {} has {} names, but the model's {} head has {} classes; {}",
         options.labels.string(), from_file.size(), to_string(head.kind), head.classes,
         head.classes == 0 ? "leave out --labels" : "give one name a line for each");
  }
  if (!from_file.empty() || head.classes == 0) return from_file;
  if (!from_metadata) bad_metadata("names", "a list or dictionary of class names", "labels");
  Names labels = std::move(*from_metadata);
  if (!labels.empty() && std::ssize(labels) != head.classes) {
    fail(ErrorCode::invalid_model,
         "the model's metadata names {} classes, but its {} head has {}; pass --head or --labels",
         labels.size(), to_string(head.kind), head.classes);
  }
  labels.resize(head.classes);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (labels[index].empty()) labels[index] = std::to_string(index);
  }
  return labels;
}

VisionSpec describe(const TensorInfo& input, const std::vector<TensorInfo>& outputs,
                    const Metadata& metadata, const ModelOptions& options) {
  Names from_file = options.labels.empty() ? Names() : read_labels(options.labels);
  std::optional<Names> from_metadata =
      metadata.contains("names") ? parse_names(metadata.at("names")) : Names();

  VisionSpec vision{.channels_last = has_channels_last(input.shape)};
  Evidence model{.outputs = outputs,
                 .metadata = metadata,
                 .batch = input.shape[0],
                 .width = static_cast<int>(input.shape[vision.channels_last ? 2 : 3]),
                 .height = static_cast<int>(input.shape[vision.channels_last ? 1 : 2]),
                 .names = from_metadata ? static_cast<int>(from_metadata->size()) : 0};
  const auto file_names = static_cast<int>(from_file.size());
  const Head kind = choose_head(input, model, options, file_names);
  // The file must not choose DETR's activation, or one that is a line off would change the scores.
  if (model.names == 0 && (kind != Head::detr || listed_outputs(model))) model.names = file_names;
  vision.head =
      lay_out(kind, model, options.head ? ErrorCode::invalid_argument : ErrorCode::invalid_model);
  if (vision.head.classes > max_names) {
    fail(options.head ? ErrorCode::limit_exceeded : ErrorCode::invalid_model,
         "a {} head of {} classes is past the limit of {}; pass --head raw", to_string(kind),
         vision.head.classes, max_names);
  }
  vision.labels = kind == Head::ctc ? choose_dictionary(vision.head, metadata, options)
                                    : choose_labels(vision.head, options, std::move(from_file),
                                                    std::move(from_metadata));
  vision.preparation = choose_preparation(input, vision.head, metadata, options.input);
  return vision;
}

}  // namespace

std::optional<VisionSpec> describe_vision(const TensorInfo& input,
                                          const std::vector<TensorInfo>& outputs,
                                          const Metadata& metadata, const ModelOptions& options,
                                          std::string& why) {
  TensorInfo image = input;
  image.shape = image_input_shape({input}, metadata, options.input);
  try {
    return describe(image, outputs, metadata, options);
  } catch (const Error& error) {
    // What is the model's own fault leaves it usable with raw tensors.
    if (error.code() != ErrorCode::invalid_model) throw;
    why = error.what();
    return std::nullopt;
  }
}

}  // namespace framewell
