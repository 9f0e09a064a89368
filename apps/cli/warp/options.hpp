#pragma once

#include <framewell/warp.hpp>

#include "cli/flags.hpp"
#include "cli/io/console.hpp"
#include "cli/status.hpp"
#include "cli/warp/typed_step.hpp"

namespace framewell::cli {

struct WarpCommandOptions : CommonOptions {
  std::filesystem::path input;
  std::filesystem::path out;
  std::vector<TypedStep> steps;  ///< In the order typed.
  Correction correction;
  BorderMode elastic_border = BorderMode::reflect;
  std::vector<double> spacing;
  std::optional<ChannelAxis> channels;

  Interpolation interpolation = Interpolation::linear;
  std::optional<BorderMode> border;
  std::optional<double> fill;
  bool to_float = false;

  std::filesystem::path labels;
  std::filesystem::path labels_out;
  Interpolation labels_interpolation = Interpolation::nearest;
  std::optional<double> labels_fill;

  std::uint64_t seed = 0;
  std::optional<int> count;
  std::filesystem::path preview;
};

Usage usage_of(WarpCommandOptions& options);
ExitStatus warp_command(const WarpCommandOptions& options, Console& console);

}  // namespace framewell::cli
