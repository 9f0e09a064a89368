#pragma once

#include <map>

#include "graph/builder.hpp"

namespace framewell::graph {

/// For some axes: which position of the source each position of the result reads.
using Remap = std::map<int, Shape>;

Value remapped(Builder& builder, const View& source, DataType type, const Remap& remap);

/// A table that runs along one axis of a tensor of this rank, ready to broadcast.
Value along_axis(Builder& builder, DataType type, const std::vector<double>& table, int axis,
                 int rank);

}  // namespace framewell::graph
