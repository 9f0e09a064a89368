#include "cli/bench/layers.hpp"

#include <algorithm>

namespace framewell::cli {

std::string layers_text(std::span<const LayerTime> layers) {
  LayerTime all{.kind = counted(std::ssize(layers), "layer")};
  std::size_t kind_width = all.kind.size();
  std::size_t plan_width = 4;
  for (const LayerTime& layer : layers) {
    all.microseconds += layer.microseconds;
    all.limit_microseconds += layer.limit_microseconds;
    kind_width = std::max(kind_width, layer.kind.size());
    plan_width = std::max(plan_width, layer.plan.size());
  }
  const auto line = [&](const std::string& figures, const LayerTime& layer) {
    std::string text = printable(fmt::format("{}  {:{}}  {:{}}  {}", figures, layer.kind,
                                             kind_width, layer.plan, plan_width, layer.name));
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  const auto row = [&](const LayerTime& layer) {
    const double ratio = layer.microseconds / layer.limit_microseconds;
    return line(fmt::format("{:9.1f}{:9.1f}{:>8}", layer.microseconds, layer.limit_microseconds,
                            ratio < 1000 ? fmt::format("{:.1f}x", ratio) : "-"),
                layer);
  };

  std::string text = line(fmt::format("{:>9}{:>9}{:>8}", "us", "limit", "ratio"),
                          {.name = "node", .kind = "layer", .plan = "plan"});
  for (const LayerTime& layer : layers) text += row(layer);
  return text + row(all) +
         "\nEach layer was timed alone. Its limit is what its bytes or its arithmetic take at the "
         "GPU's best rate.\n";
}

Json layers_json(std::span<const LayerTime> layers) {
  return Json::array(layers, [](const LayerTime& layer) {
    return Json::object({{"name", layer.name},
                         {"kind", layer.kind},
                         {"plan", layer.plan},
                         {"us", Json::rounded(layer.microseconds, 3)},
                         {"limit_us", Json::rounded(layer.limit_microseconds, 3)},
                         {"bytes", layer.bytes},
                         {"flops", layer.flops}});
  });
}

}  // namespace framewell::cli
