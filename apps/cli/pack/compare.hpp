#pragma once

#include "cli/pack/batch.hpp"
#include "cli/pack/options.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// How much of the input the codecs are compared on.
inline constexpr std::int64_t comparison_bytes = 256 << 20;

struct Comparison {
  std::string text;
  Json json;
};

/// Takes the sample through each codec and back twice, checks it, and times the second round.
Comparison compare_codecs(const Batch& sample, const Packer& packer, int gpu,
                          const PackCommandOptions& options, Console& console);

}  // namespace framewell::cli
