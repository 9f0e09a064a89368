#include "heads/metadata.hpp"

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

#include "core/fail.hpp"
#include "heads/literal.hpp"

namespace framewell::heads {

std::string_view metadata_text(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? std::string_view() : found->second;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

void bad_metadata(const std::string& key, std::string_view wanted, std::string_view flag) {
  fail(ErrorCode::invalid_model, "the model's metadata \"{}\" is not {}; correct it{}{}", key,
       wanted, flag.empty() ? "" : ", or pass --", flag);
}

std::optional<std::vector<double>> metadata_numbers(const Metadata& metadata,
                                                    const std::string& key, std::size_t count,
                                                    std::string_view flag) {
  if (!metadata.contains(key)) return std::nullopt;
  std::vector<double> numbers = parse_numbers(metadata.at(key)).value_or(std::vector<double>());
  if (numbers.size() == 1) numbers = std::vector<double>(count, numbers.front());
  const auto finite = [](double number) { return std::abs(number) <= FLT_MAX; };
  if (numbers.size() != count || !std::all_of(numbers.begin(), numbers.end(), finite)) {
    bad_metadata(key, count == 1 ? "a number" : fmt::format("a number or a list of {}", count),
                 flag);
  }
  return numbers;
}

std::optional<Activation> metadata_activation(const Metadata& metadata) {
  if (!metadata.contains("activation")) return std::nullopt;
  const std::string& name = metadata.at("activation");
  if (name == "none") return Activation::none;
  if (name == "sigmoid") return Activation::sigmoid;
  if (name == "softmax") return Activation::softmax;
  bad_metadata("activation", "one of none, sigmoid, softmax", "");
}

}  // namespace framewell::heads
