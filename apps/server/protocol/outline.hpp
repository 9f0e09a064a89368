#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace framewell::server::protocol {

/// A request's JSON without the arrays that are members of its inputs. Those stay text until their
/// type is known: a parser's tree takes 16 bytes for each number, and nlohmann's SAX cannot read
/// the NaN and Infinity that tritonclient writes.
class Outline {
 public:
  /// It refers to `json`. Refuses one that is too deep, or too long without its arrays.
  explicit Outline(std::string_view json);

  /// Refuses what is not a JSON object.
  nlohmann::json parse() const;
  /// The text that an array in an input stands for. Its brackets match, and nothing else is known.
  std::string_view text_of(const nlohmann::json& array) const;

 private:
  struct Cut {
    std::string_view array;
    std::size_t end_in_outline;
  };

  std::string_view json_;
  std::string text_;  ///< Each cut array is [ITS_INDEX].
  std::vector<Cut> cuts_;
};

}  // namespace framewell::server::protocol
