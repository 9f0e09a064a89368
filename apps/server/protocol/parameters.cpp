#include "server/protocol/parameters.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "server/pictures/query_options.hpp"

namespace framewell::server::protocol {
namespace {

constexpr std::uint64_t lowest_priority = 1000;
constexpr std::uint64_t longest_timeout = std::chrono::microseconds(std::chrono::years(1)).count();

/// A string or a number, as it would stand in a picture's query.
std::multimap<std::string, std::string> thresholds_in(const Members& parameters) {
  std::multimap<std::string, std::string> thresholds;
  for (const char* key : threshold_names) {
    const nlohmann::json* value = parameters.find(key);
    if (value == nullptr) continue;
    if (!value->is_string() && !value->is_number()) {
      parameters.refuse_kind(key, "a number or a string");
    }
    thresholds.emplace(key, value->is_string() ? value->get<std::string>() : value->dump());
  }
  return thresholds;
}

void check_no_sequence(const Members& parameters) {
  const nlohmann::json* id = parameters.find("sequence_id");
  if (id == nullptr || *id == 0 || (id->is_string() && parameters.text("sequence_id")->empty()))
    return;
  refuse(Status::bad_request, "sequences are not supported, as models keep no state");
}

}  // namespace

RequestOptions options_from(const Members& parameters, const ModelInfo& model,
                            const RequestOptions& defaults) {
  check_no_sequence(parameters);
  RequestOptions options = options_in_query(thresholds_in(parameters), model, defaults);
  // In the protocol 1 is the highest, and 0 the default.
  const std::uint64_t level = parameters.count("priority").value_or(0);
  options.priority -= static_cast<int>(std::clamp<std::uint64_t>(level, 1, lowest_priority)) - 1;
  if (const std::uint64_t timeout = parameters.count("timeout").value_or(0); timeout > 0) {
    const std::chrono::nanoseconds wait =
        std::chrono::microseconds(std::min(timeout, longest_timeout));
    options.deadline = std::min(wait, options.deadline.value_or(wait));
  }
  return options;
}

std::optional<std::string> first_unknown(const Members& parameters) {
  constexpr std::array standard{"binary_data_output", "priority",     "timeout", "sequence_id",
                                "sequence_start",     "sequence_end", "headers", "content_type"};
  for (const auto& parameter : parameters.all().items()) {
    const std::string& name = parameter.key();
    const auto among = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
    if (!among(threshold_names) && !among(standard) && !name.starts_with("triton_")) return name;
  }
  return std::nullopt;
}

}  // namespace framewell::server::protocol
