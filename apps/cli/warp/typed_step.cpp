#include "cli/warp/typed_step.hpp"

#include "cli/status.hpp"
#include "cli/values.hpp"
#include "cli/warp/numbers.hpp"

namespace framewell::cli {
namespace {

void parse_ranges(std::string_view text, TypedStep& step) {
  if (text.find(':') == std::string_view::npos) {
    step.low = step.high = parse_numbers(text);
    return;
  }
  for (const std::string_view range : split(text, ",")) {
    const std::vector<std::string_view> ends = split(range, ":");
    const std::vector<double> low = parse_numbers(ends.front());
    const std::vector<double> high = parse_numbers(ends.back());
    if (ends.size() > 2 || low.size() > 1 || high.size() > 1 || low[0] > high[0]) {
      refuse("expected a range as LOW:HIGH, such as -15:15");
    }
    step.low.push_back(low[0]);
    step.high.push_back(high[0]);
  }
}

}  // namespace

TypedStep parse_step(std::string_view name, std::string_view text) {
  TypedStep step{.name = std::string(name), .text = std::string(text)};
  if (name == "displace") return step;
  if (name == "flip" && text.find_first_of("012") != 0) {
    refuse("expected an axis's number; in an image, 0 is top to bottom and 1 left to right");
  }
  if (const auto sign = text.find('@'); sign != std::string_view::npos) {
    const std::vector<double> chance = parse_numbers(text.substr(sign + 1));
    if (chance.size() > 1 || chance[0] < 0 || chance[0] > 1) {
      refuse("expected a probability from 0 to 1 after the @");
    }
    step.probability = chance[0];
    text = text.substr(0, sign);
  }
  if (name != "size" && name != "resize") {
    parse_ranges(text, step);
    return step;
  }
  if (const auto sign = text.find('+'); name == "size" && sign != std::string_view::npos) {
    parse_ranges(text.substr(sign + 1), step);
    text = text.substr(0, sign);
  }
  for (const std::string_view side : split(text, ",xX")) {
    step.shape.push_back(parse_integer(side, 1, INT32_MAX));
  }
  step.width_first = step.shape.size() == 2 && text.find(',') == std::string_view::npos;
  return step;
}

}  // namespace framewell::cli
