#include "server/protocol/elements.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "text/json.hpp"

namespace framewell::server::protocol {
namespace {

// In the order of DataType.
constexpr std::array<std::string_view, 12> datatypes{"FP32",   "FP16",   "FP64",   "INT8",
                                                     "INT16",  "INT32",  "INT64",  "UINT8",
                                                     "UINT16", "UINT32", "UINT64", "BOOL"};

}  // namespace

std::string_view datatype_of(DataType type) { return datatypes.at(static_cast<std::size_t>(type)); }

std::optional<DataType> type_named(std::string_view datatype) {
  const auto* const found = std::ranges::find(datatypes, datatype);
  if (found == datatypes.end()) return std::nullopt;
  return static_cast<DataType>(found - datatypes.begin());
}

std::int64_t count_of(std::span<const std::int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::string shape_text(const Shape& shape) { return Json::array(shape).text(); }

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 100;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

}  // namespace framewell::server::protocol
