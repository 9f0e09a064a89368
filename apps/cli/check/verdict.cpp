#include "cli/check/verdict.hpp"

#include <algorithm>

namespace framewell::cli {
namespace {

/// More nodes than this are not one fused layer.
constexpr std::size_t most_named = 12;

std::string quoted_list(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i) {
    text += fmt::format("{}'{}'", i == 0 ? "" : ", ", printable(names[i]));
  }
  if (names.size() > most_named) text += fmt::format(" and {} more", names.size() - most_named);
  return text;
}

std::string outputs_table(const CheckReport& report) {
  std::string text = fmt::format("{:>10}{:>20}  output\n", "error", "largest difference");
  for (const OutputDifference& output : report.outputs) {
    text += fmt::format("{:10.2g}{:20.3g}  {}{}{}{}\n", output.error, output.largest_difference,
                        printable(output.name), output.part.empty() ? "" : ", " + output.part,
                        output.error > report.tolerance ? "  DIFFERS" : "",
                        output.near_zero ? "  (nearly zero on this input)" : "");
  }
  return text;
}

std::string blame(const DifferingLayer& layer, const Subject& subject, double tolerance) {
  const std::string name = fmt::format("'{}' ({})", printable(layer.name), printable(layer.op));
  const bool gradual = layer.together_with.size() > most_named;
  std::string text = "The first layer that differs is " + name + ".\n";
  if (gradual) {
    text = fmt::format("No one layer differs: the error builds up over {} from '{}' to {}.\n",
                       counted(std::ssize(layer.together_with) + 1, "layer"),
                       printable(layer.together_with.front()), name);
  } else if (!layer.together_with.empty()) {
    text +=
        fmt::format("It shows only when the GPU also runs {}.\n", quoted_list(layer.together_with));
  }
  text += fmt::format(
      "From ONNX Runtime's inputs the error there is {:.2g}, which alone makes the outputs' "
      "{:.2g}.\n",
      layer.error, layer.output_error);
  if (layer.error <= tolerance) text += "So it is small, and what follows magnifies it.\n";
  if (subject.precision == Precision::float16) {
    text += "If the check agrees with --precision float32, the cause is float16's rounding.\n";
  }
  return text;
}

}  // namespace

std::string verdict_text(const Subject& subject, const CheckReport& report) {
  std::string text = printable(
      fmt::format("{} on {} in {} at batch {}, against ONNX Runtime, on {}", subject.model,
                  report.device, to_string(subject.precision), subject.batch, subject.input));
  text += "\n\n" + outputs_table(report) + '\n';
  if (!report.float32_layers.empty()) {
    text += fmt::format("Float16 overflows, so these run in float32: {}.\n",
                        quoted_list(report.float32_layers));
  }
  text += fmt::format("The outputs {} {:.3g}.\n",
                      report.agrees ? "agree to within" : "differ by more than", report.tolerance);
  if (report.first_difference)
    return text + blame(*report.first_difference, subject, report.tolerance);
  return report.agrees ? text : text + "The difference did not show when the model ran in parts.\n";
}

Json verdict_json(const Subject& subject, const CheckReport& report) {
  const auto output_json = [&](const OutputDifference& output) {
    return Json::object({{"name", output.name},
                         {"part", output.part.empty() ? Json() : Json(output.part)},
                         {"agrees", output.error <= report.tolerance},
                         {"error", static_cast<float>(output.error)},
                         {"largest_difference", static_cast<float>(output.largest_difference)},
                         {"near_zero", output.near_zero}});
  };
  Json first;
  if (const auto& layer = report.first_difference) {
    first = Json::object({{"name", layer->name},
                          {"operator", layer->op},
                          {"together_with", Json::array(layer->together_with)},
                          {"error", static_cast<float>(layer->error)},
                          {"output_error", static_cast<float>(layer->output_error)}});
  }
  return Json::object({{"model", subject.model},
                       {"device", report.device},
                       {"precision", to_string(subject.precision)},
                       {"batch", subject.batch},
                       {"tolerance", static_cast<float>(report.tolerance)},
                       {"agrees", report.agrees},
                       {"outputs", Json::array(report.outputs, output_json)},
                       {"first_difference", first},
                       {"float32_layers", Json::array(report.float32_layers)}});
}

}  // namespace framewell::cli
