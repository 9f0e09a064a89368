#pragma once

#include "engine/ranges.hpp"
#include "heads/head.hpp"

namespace framewell {

/// The input shapes at which a model takes frames. Most have one; with `fit_height` or `limit`, a
/// picture is padded to the smallest of several that holds it.
class Canvases {
 public:
  /// `largest` is what `vision` describes. `given` is the image input's shape as the model and the
  /// user's hint have it, open axes included.
  Canvases(VisionSpec vision, const Shapes& largest, const Shape& given, Ranges ranges);

  /// The largest first.
  const std::vector<Shapes>& all() const { return all_; }
  /// Depends on the picture's size alone. Where `any_size_is_cheap`, a text detector is spared the
  /// padding. Throws for a line of text that is too long for a declared range.
  Shapes choose(PixelSize shown, bool any_size_is_cheap) const;
  VisionSpec vision_at(const Shapes& canvas) const;

 private:
  PixelSize size_of(const Shapes& canvas) const;
  Shapes shapes_at(PixelSize size) const;

  VisionSpec vision_;
  Ranges ranges_;
  int rows_axis_;
  PixelSize least_;  ///< That the model and the user allow.
  std::vector<Shapes> all_;
};

}  // namespace framewell
