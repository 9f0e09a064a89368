#pragma once

#include <vector>

namespace framewell::track {

/// A column that a row may be paired with, for a gain above 0.
struct Candidate {
  int column = 0;
  double gain = 0;
};

inline constexpr int unpaired = -1;

/// Each row's column, such that no column has two rows and the gains' sum is the greatest possible.
/// The work grows with the candidates that compete, and not with rows times columns.
std::vector<int> assign(const std::vector<std::vector<Candidate>>& rows, int columns);

}  // namespace framewell::track
