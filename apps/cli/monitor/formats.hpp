#pragma once

#include <framewell/monitor.hpp>

#include "cli/io/json.hpp"

/// A snapshot for other programs.
namespace framewell::cli {

Json snapshot_json(const Snapshot& snapshot);

/// Fields and values are those of nvidia-smi's --format=csv,nounits.
std::string gpus_csv(const Snapshot& snapshot, bool with_header);
std::string processes_csv(const Snapshot& snapshot, bool with_header);

template <typename Value>
Json json_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace framewell::cli
