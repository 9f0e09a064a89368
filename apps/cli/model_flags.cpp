#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

template <typename Enum>
std::string with_names(std::string help, Enum last) {
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    help.append(index == 0 ? ": " : ", ").append(to_string(static_cast<Enum>(index)));
  }
  return help;
}

}  // namespace

Size parse_size(std::string_view text) {
  ModelOptions model;
  set_option(model, "size", text);
  return {model.input.width.value(), model.input.height.value()};
}

FlagGroup threshold_flags(RequestOptions& request) {
  const TextDetectionOptions& text = request.text;
  return {
      "Results",
      {option("--conf", "X",
              fmt::format("Report boxes that score above this (default {}; {} for lines of text)",
                          request.confidence, text.line_threshold),
              request),
       option(
           "--iou", "X",
           fmt::format("Drop a box that overlaps a better one by more (default {})", request.iou),
           request),
       option("--max-detections", "N",
              fmt::format("Most boxes for one frame (default {})", request.max_detections),
              request),
       option("--text-threshold", "X",
              fmt::format("A pixel above this is text (default {})", text.pixel_threshold),
              request),
       option("--unclip", "X",
              fmt::format("How far a line of text is grown (default {})", text.unclip_ratio),
              request),
       option("--top-k", "N",
              fmt::format("Classes that a classifier reports (default {})", request.top_k),
              request)}};
}

FlagGroup vision_flags(ModelOptions& model) {
  Flag shape = option("--shape", "NAME=1xCxHxW",
                      "An open input's shape, or its range as in x=1x3x48x32:32x3x48x1280", model);
  shape.repeats = true;
  return {
      "Model (defaults come from its metadata and shapes)",
      {option("--head", "NAME", with_names("How to read the outputs", Head::raw), model),
       path("--labels", "FILE", "Class names or a dictionary, one a line", model.labels),
       option("--size", "WxH", "The input's size, where the model leaves it open", model), shape,
       option("--resize", "NAME", with_names("How a frame is fitted", Resize::crop), model),
       option("--order", "NAME", with_names("Channel order", ChannelOrder::bgr), model),
       option("--scale", "X",
              "The input is (level * scale - mean) / std, with levels from 0 to 255", model),
       option("--mean", "A,B,C", "One value, or one for each channel in the model's order", model),
       option("--std", "A,B,C", "The deviation, given like the mean", model),
       option("--padding", "LEVEL", "The level of a letterbox's margins, from 0 to 255", model)}};
}

FlagGroup engine_flags(ModelOptions& model) {
  return {"Device",
          {option("--backend", "NAME", "What runs the network: cuda, onnxruntime", model),
           option("--provider", "NAME", "ONNX Runtime's provider: cpu, cuda, tensorrt", model),
           option("--precision", "NAME",
                  with_names("Of the cuda back end (default float16)", Precision::float32), model),
           option("--no-graphs", "", "Launch kernels one by one, not as CUDA graphs", model),
           option("--no-cache", "",
                  "Neither read nor write compiled layers in the user's cache folder", model)}};
}

FlagGroup device_flags(CommonOptions& options) {
  FlagGroup group = engine_flags(options.model);
  group.flags.insert(group.flags.begin(),
                     {"--device", "NAME", "auto (the default), cpu, cuda or cuda:N",
                      [&options](const std::string& text) { options.device = text; }});
  group.flags.push_back({"--no-pinning", "",
                         "Do not keep the GPU's threads on the CPUs nearest to it",
                         [&options](const std::string&) { options.pin_threads = false; }});
  return group;
}

}  // namespace framewell::cli
