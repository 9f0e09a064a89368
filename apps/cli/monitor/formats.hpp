#pragma once

#include <framewell/monitor.hpp>

/// A snapshot as CSV.
namespace framewell::cli {

/// Fields and values are those of nvidia-smi's --format=csv,nounits.
std::string gpus_csv(const Snapshot& snapshot, bool with_header);
std::string processes_csv(const Snapshot& snapshot, bool with_header);

}  // namespace framewell::cli
