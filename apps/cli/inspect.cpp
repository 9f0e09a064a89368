#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <framewell/json.hpp>

#include "cli/commands.hpp"
#include "cli/io/output.hpp"
#include "cli/io/text.hpp"

namespace framewell::cli {
namespace {

constexpr std::size_t longest_metadata_shown = 100;
constexpr std::size_t page_width = 100;
constexpr std::size_t title_width = 10;

bool runs_on_cuda(const ModelInfo& info) {
  return info.unsupported_operators.empty() && info.why_not_cuda.empty();
}

using Lines = std::vector<std::string>;

Lines tensor_lines(const std::vector<TensorInfo>& tensors) {
  std::size_t width = 0;
  for (const TensorInfo& tensor : tensors) width = std::max(width, tensor.name.size());
  Lines lines;
  lines.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) {
    lines.push_back(fmt::format("{:{}}  {} {}", tensor.name, width, to_string(tensor.type),
                                shape_text(tensor.shape)));
  }
  return lines;
}

std::string preparation_flags(const InputOptions& input) {
  const auto channels = [](const std::array<float, 3>& values) {
    return fmt::format("{},{},{}", values[0], values[1], values[2]);
  };
  const float scale = input.scale.value();
  return fmt::format(
      "--size {}x{} --resize {} --order {} --scale {} --mean {} --std {} --padding {}",
      input.width.value(), input.height.value(), to_string(input.resize.value()),
      to_string(input.order.value()), scale == 1.0F / 255 ? "1/255" : fmt::format("{}", scale),
      channels(input.mean.value()), channels(input.deviation.value()), input.padding.value());
}

Lines label_lines(const std::vector<std::string>& labels) {
  if (labels.empty()) return {};
  Lines lines{fmt::format("{}:", labels.size())};
  for (const std::string& label : labels) {
    if (title_width + lines.back().size() + label.size() + 2 > page_width) {
      lines.push_back(label + ',');
    } else {
      lines.back() += fmt::format(" {},", label);
    }
  }
  lines.back().pop_back();
  return lines;
}

Lines metadata_lines(const ModelInfo& info) {
  Lines lines;
  for (const auto& [key, value] : info.metadata) {
    lines.push_back(fmt::format("{}: {}{}", key, value.substr(0, longest_metadata_shown),
                                value.size() > longest_metadata_shown ? "..." : ""));
  }
  return lines;
}

Lines cuda_lines(const ModelInfo& info) {
  if (runs_on_cuda(info)) return {"supported"};
  Lines lines{"not supported; ONNX Runtime would be tried, and may refuse it too"};
  for (const UnsupportedNode& node : info.unsupported_nodes) {
    lines.push_back(fmt::format("{} '{}': {}", node.op, node.name, node.reason));
  }
  if (std::find(lines.begin(), lines.end(), info.why_not_cuda) == lines.end()) {
    lines.insert(lines.begin() + 1, info.why_not_cuda);
  }
  return lines;
}

std::string report_text(const ModelInfo& info) {
  std::string text;
  const auto section = [&text](std::string_view title, const Lines& lines) {
    for (const std::string& line : lines) {
      text += fmt::format("{:{}}{}\n", std::exchange(title, ""), title_width, printable(line));
    }
  };
  section("model", {fmt::format("{}, opset {}", info.name, info.opset)});
  section("inputs", tensor_lines(info.inputs));
  section("outputs", tensor_lines(info.outputs));
  section("head", {std::string(info.head ? to_string(*info.head) : "not recognised")});
  section("frames",
          {info.head && info.input ? preparation_flags(*info.input) : info.why_no_frames});
  section("cuda", cuda_lines(info));
  section("classes", label_lines(info.labels));
  section("metadata", metadata_lines(info));
  return text;
}

}  // namespace

ExitStatus inspect_command(const InspectOptions& options, Console& /*console*/) {
  const ModelInfo info = inspect(options.model_path, options.model);
  Output().write(options.json ? to_json(info) + '\n' : report_text(info));
  return ExitStatus::done;
}

}  // namespace framewell::cli
