#pragma once

#include "engine/signature.hpp"

namespace framewell {

/// The ranges that the user has declared for a model's inputs.
class Ranges {
 public:
  Ranges() = default;
  /// Throws for a range that is upside down or that its input cannot take.
  Ranges(const std::vector<TensorInfo>& inputs, const std::map<std::string, ShapeRange>& declared);

  bool empty() const { return ranges_.empty(); }
  /// Null for an input without one.
  const ShapeRange* of(std::size_t input) const;
  /// Throws ErrorCode::invalid_argument, naming the range, unless every shape lies in its own.
  void check(const Shapes& shapes) const;
  /// The most rows, where the batch has a range.
  std::optional<std::int64_t> most_rows() const;
  /// The shapes to warm up, with `others` for the inputs that have no range.
  std::vector<Shapes> steps(const Shapes& others) const;

 private:
  struct Named {
    std::string name;
    ShapeRange range;
  };

  std::map<std::size_t, Named> ranges_;
  bool open_batch_ = false;
};

/// Shapes from `least` to `most`, the largest first. Axes that lie equally far from the end of
/// their shapes grow together; two such sets grow independently, and more than two all together.
std::vector<Shapes> steps_across(const Shapes& least, const Shapes& most);

}  // namespace framewell
