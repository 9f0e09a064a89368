#pragma once

#include <filesystem>

#include "cli/warp/picture.hpp"

namespace framewell::cli {

struct Sampling {
  Interpolation interpolation = Interpolation::linear;
  BorderMode border = BorderMode::constant;
  std::optional<double> fill;  ///< Without one, what the type has nearest to 0.
  bool to_float = false;
};

/// Warps one input for one kind of output. It bridges the types that a Warper lacks, and NIfTI's
/// scaled values.
class Resampler {
 public:
  /// Refuses values or a fill that would not survive.
  Resampler(Picture input, const Sampling& sampling, const std::filesystem::path& out);

  /// Its array may be of another type than the file's.
  const Picture& input() const { return input_; }
  const WarpOptions& options() const { return options_; }
  DataType output_type() const { return output_type_; }

  Picture warp(const Warper& warper, const Transform& transform) const;

 private:
  Picture input_;
  DataType output_type_;
  Array::Order order_;
  WarpOptions options_;
};

}  // namespace framewell::cli
