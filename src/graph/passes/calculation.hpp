#pragma once

#include <optional>

#include "graph/program.hpp"

namespace framewell::graph {

/// `from` and `to` pair their elements, place by place. This gives the partners of a view of some
/// of `from`'s, if strides can express them. The further axes of a lookup in `to` stay last.
std::optional<View> translated(const View& view, const View& from, const View& to);

/// What a step that writes `expr` to `output` leaves in `view`.
std::optional<Expr> translated(const View& view, const View& output, Expr expr);

/// A map, a reduction or rows in one form: all its views have `rows.shape`, so the output and the
/// result's loads are broadcast where a row has only one result. A map has no reductions.
struct Calculation {
  Rows rows;
  View output;

  /// Nothing for the other kinds of step.
  static std::optional<Calculation> of(const Step& step);
  Step as_step(const std::string& name) const;

  bool has_one_result_a_row() const;
  void for_each_expr(const std::function<void(Expr&)>& visit);
  /// With the output.
  void for_each_view(const std::function<void(View&)>& visit);
  /// The different views of a buffer that it reads. Nothing where it looks up in that buffer.
  std::optional<std::vector<View>> loads_of(int buffer) const;
  void replace_load(const View& view, const Expr& replacement);

  /// The same work in the shape of `written`, if it reads each element of that once.
  std::optional<Calculation> in_shape_of(const View& written) const;
  Calculation sliced(int axis, std::int64_t first, std::int64_t count) const;
  /// Whether it is still small enough for one kernel.
  bool fits() const;
};

}  // namespace framewell::graph
