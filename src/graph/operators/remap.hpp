#pragma once

#include <map>

#include "graph/operators/symbol.hpp"

namespace framewell::graph {

/// For some axes: which position of the source each position of the result reads.
using Remap = std::map<int, Shape>;

Value remapped(Builder& builder, const View& source, DataType type, const Remap& remap);

/// A table that runs along one axis of a tensor of this rank, ready to broadcast.
Value along_axis(Builder& builder, DataType type, const std::vector<double>& table, int axis,
                 int rank);

/// Such a table of 0, 1, 2 and so on, in int32.
Symbol places(Builder& builder, std::int64_t side, int axis, int rank);

/// Moved towards the end of an axis, with `fill` in the places that it leaves.
Symbol shifted(Builder& builder, const Value& x, int axis, std::int64_t by, double fill);

/// Each element of `shape` takes the element of x at its own position, but for its index along the
/// axis. The indices broadcast.
Value gathered_along(Builder& builder, const Value& x, const Value& indices, int axis,
                     const Shape& shape);

/// Keys' interpolation kernel with the coefficient `a`, at distances from 0 to 2.
Symbol cubic_weight(const Symbol& distance, double a);

/// Refuses floats, and constants that are out of range.
void check_indices(Builder& builder, const Value& indices, std::int64_t side);

}  // namespace framewell::graph
