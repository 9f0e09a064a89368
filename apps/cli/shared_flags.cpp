#include "cli/shared_flags.hpp"

#include <framewell/limits.hpp>

namespace framewell::cli {
namespace {

using Text = const std::string&;

template <typename Enum>
std::vector<std::pair<std::string_view, Enum>> all_up_to(Enum last) {
  std::vector<std::pair<std::string_view, Enum>> choices;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    choices.emplace_back(to_string(static_cast<Enum>(index)), static_cast<Enum>(index));
  }
  return choices;
}

std::vector<std::pair<std::string_view, std::string_view>> words(
    std::initializer_list<std::string_view> names) {
  std::vector<std::pair<std::string_view, std::string_view>> choices;
  for (const std::string_view name : names) choices.emplace_back(name, name);
  return choices;
}

}  // namespace

Flag path(std::string name, std::string value, std::string help, std::filesystem::path& target) {
  return {std::move(name), std::move(value), std::move(help), [&target](Text text) {
            if (text.empty()) refuse("expected a path");
            // A camera's URL that lands here would put its password in a folder's name.
            if (without_passwords(text) != text) refuse("expected a path, not a URL");
            target = text;
          }};
}

Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

Flag json_flag(std::string help, CommonOptions& options) {
  return {"--json", "", std::move(help), [&options](Text) { options.json = true; }};
}

FlagGroup threshold_flags(RequestOptions& request) {
  return {"Results",
          {{"--conf", "X",
            fmt::format("Report scores above this (default {}; {} for lines of text)",
                        request.confidence, request.text.line_threshold),
            [&request](Text text) {
              request.confidence = request.text.line_threshold = parse_number(text, 0, 1);
            }},
           {"--iou", "X",
            fmt::format("Drop a box that overlaps a better one by more (default {})", request.iou),
            [&request](Text text) { request.iou = parse_number(text, 0, 1); }},
           count("--max-detections",
                 fmt::format("Most boxes for one frame (default {})", request.max_detections),
                 request.max_detections, limits::detections),
           {"--text-threshold", "X",
            fmt::format("A pixel above this is text (default {})", request.text.pixel_threshold),
            [&request](Text text) { request.text.pixel_threshold = parse_number(text, 0, 1); }},
           {"--unclip", "X",
            fmt::format("How far a line of text is grown (default {})", request.text.unclip_ratio),
            [&request](Text text) { request.text.unclip_ratio = parse_number(text, 0, 10); }},
           count("--top-k",
                 fmt::format("Classes that a classifier reports (default {})", request.top_k),
                 request.top_k, limits::detections)}};
}

FlagGroup vision_flags(ModelOptions& model) {
  InputOptions& input = model.input;
  return {"Model (defaults come from its metadata and shapes)",
          {choice("--head", "How to read the outputs", model.head, all_up_to(Head::raw)),
           path("--labels", "FILE", "Class names or a dictionary, one a line", model.labels),
           {"--size", "WxH", "The input's size, where the model leaves it open",
            [&input](Text text) {
              const Size size = parse_size(text);
              input.width = size.width;
              input.height = size.height;
            }},
           {.name = "--shape",
            .value = "NAME=1xCxHxW",
            .help = "An open input's shape, or its range as in x=1x3x48x32:32x3x48x1280",
            .set = [&model](Text text) { parse_shape(text, model); },
            .repeats = true},
           choice("--resize", "How a frame is fitted", input.resize, all_up_to(Resize::crop)),
           choice("--order", "Channel order", input.order, all_up_to(ChannelOrder::bgr)),
           {"--scale", "X", "The input is (level * scale - mean) / std, with levels from 0 to 255",
            [&input](Text text) { input.scale = parse_ratio(text); }},
           {"--mean", "A,B,C", "One value, or one for each channel in the model's order",
            [&input](Text text) { input.mean = parse_channels(text); }},
           {"--std", "A,B,C", "The deviation, given like the mean",
            [&input](Text text) { input.deviation = parse_channels(text); }},
           {"--padding", "LEVEL", "The level of a letterbox's margins, from 0 to 255",
            [&input](Text text) { input.padding = parse_number(text, 0, 255); }}}};
}

FlagGroup device_flags(CommonOptions& options) {
  ModelOptions& model = options.model;
  return {
      "Device",
      {{"--device", "NAME", "auto (the default), cpu, cuda or cuda:N",
        [&options](Text text) { options.device = text; }},
       choice("--backend", "What runs the network", model.backend, words({"cuda", "onnxruntime"})),
       choice("--provider", "ONNX Runtime's provider", model.provider,
              words({"cpu", "cuda", "tensorrt"})),
       choice("--precision", "Of the cuda back end (default float16)", model.precision,
              all_up_to(Precision::float32)),
       {"--no-graphs", "", "Launch kernels one by one, not as CUDA graphs",
        [&model](Text) { model.cuda_graphs = false; }},
       {"--no-cache", "", "Neither read nor write compiled layers in the user's cache folder",
        [&model](Text) { model.cache = false; }},
       {"--no-pinning", "", "Do not keep the GPU's threads on the CPUs nearest to it",
        [&options](Text) { options.pin_threads = false; }}}};
}

FlagGroup message_flags(CommonOptions& options) {
  return {"Messages",
          {{"-v,--verbose", "", "Also log the warm-up and the library's decisions",
            [&options](Text) { options.log_level = LogLevel::debug; }},
           {"-q,--quiet", "", "Show only errors",
            [&options](Text) { options.log_level = LogLevel::error; }}}};
}

}  // namespace framewell::cli
