#pragma once

#include "cli/io/console.hpp"
#include "cli/options.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

ExitStatus run_command(const RunOptions& options, Console& console);
ExitStatus infer_command(const InferOptions& options, Console& console);
ExitStatus inspect_command(const InspectOptions& options, Console& console);
ExitStatus check_command(const CheckCommandOptions& options, Console& console);
ExitStatus bench_command(const BenchOptions& options, Console& console);

}  // namespace framewell::cli
