#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heads/head.hpp"

/// Readers of a model's metadata. Each throws ErrorCode::invalid_model for a value that it cannot
/// read, and returns nothing for a key that is absent.
namespace framewell::heads {

std::string_view metadata_text(const Metadata& metadata, const std::string& key);

/// Whether `text` holds one of the lower-case words, in any case.
bool mentions(std::string_view text, std::initializer_list<std::string_view> words);

[[noreturn]] void bad_metadata(const std::string& key, std::string_view wanted,
                               std::string_view flag);

/// A value of an enumeration, spelled as to_string spells it.
template <typename Enum>
std::optional<Enum> metadata_choice(const Metadata& metadata, const std::string& key, Enum last) {
  if (!metadata.contains(key)) return std::nullopt;
  std::string choices;
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    const std::string_view name = to_string(static_cast<Enum>(value));
    if (name == metadata.at(key)) return static_cast<Enum>(value);
    choices.append(value == 0 ? "one of " : ", ").append(name);
  }
  bad_metadata(key, choices, key);
}

/// `count` finite numbers, where a single one stands for them all.
std::optional<std::vector<double>> metadata_numbers(const Metadata& metadata,
                                                    const std::string& key, std::size_t count,
                                                    std::string_view flag);

std::optional<Activation> metadata_activation(const Metadata& metadata);

}  // namespace framewell::heads
