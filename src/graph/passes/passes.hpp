#pragma once

#include "graph/program.hpp"

namespace framewell::graph {

void erase_steps(Program& program, const std::vector<bool>& erased);

/// Also those that write nothing.
void drop_unread_steps(Program& program);

/// Folds scales and shifts into each convolution's weights and bias, and makes the elementwise step
/// that alone reads it its epilogue.
void fuse_epilogues(Program& program);

/// The reverse, for convolutions that a library cannot fuse: each writes its bare sums to a new
/// buffer, and a map follows it.
void split_epilogues(Program& program, const std::vector<bool>& chosen);

/// Where a whole buffer is copied into another, has its producers write there instead.
void elide_copies(Program& program);

/// The two that follow, which change convolutions alone and so come last.
void refine_convolutions(Program& program);

/// Makes one convolution of those that differ only in their weights, so that their input is read
/// once. Their outputs become neighbouring channels of one buffer.
void merge_siblings(Program& program);

/// Where a convolution strides along a picture of four channels, takes each stride's pixels as one
/// wide pixel, since tensor cores want eight channels or more.
void widen_pixels(Program& program);

}  // namespace framewell::graph
