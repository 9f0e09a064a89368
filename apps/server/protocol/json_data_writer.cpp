#include <array>
#include <charconv>

#include "server/protocol/elements.hpp"
#include "server/protocol/json_data.hpp"

namespace framewell::server::protocol {
namespace {

using Digits = std::array<char, 32>;

template <typename T>
std::string_view spell(Digits& digits, T number) {
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

void append_element(std::string& json, bool element) { json += element ? "true" : "false"; }

template <std::integral T>
void append_element(std::string& json, T element) {
  Digits digits;
  json += spell(digits, element);
}

template <std::floating_point T>
void append_element(std::string& json, T element) {
  if (!std::isfinite(element)) {
    json += std::isnan(element) ? "\"NaN\"" : element > 0 ? "\"Infinity\"" : "\"-Infinity\"";
    return;
  }
  Digits digits;
  std::string_view text = spell(digits, element);
  if constexpr (std::same_as<T, float>) {
    // Most clients read a double and round that, which takes 7.038531e-26 to its neighbour.
    double read = 0;
    std::from_chars(text.begin(), text.end(), read);
    if (static_cast<float>(read) != element) text = spell(digits, double{element});
  }
  json += text;
  // As an integer, -0 would lose its sign.
  if (text.find_first_of(".e") == std::string_view::npos) json += ".0";
}

}  // namespace

void append_json_data(std::string& json, const Tensor& tensor) {
  json += '[';
  with_element_type(tensor.type(), [&]<typename T>(T) {
    for (const T element : elements_in<T>(tensor)) {
      if (json.back() != '[') json += ',';
      append_element(json, number_of(element));
    }
  });
  json += ']';
}

}  // namespace framewell::server::protocol
