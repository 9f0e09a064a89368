#pragma once

#include "graph/program.hpp"

/// Passes over all that is not a convolution. They follow views and not the model's nodes, so it
/// does not matter how an exporter spelled its reshapes and transpositions.
namespace framewell::graph {

/// Makes the scales, shifts, residual and curve that follow a product with weights part of it.
void fuse_products(Program& program);

/// Moves a map into the steps that read it, where that repeats no work.
void inline_maps(Program& program);

/// Joins reductions and maps over the same rows into one step.
void fuse_rows(Program& program);

/// Replaces a product, a softmax that `fuse_rows` has joined and a second product, in float16.
void fuse_attention(Program& program);

/// Products of one input with several sets of weights become one, and odd widths are padded.
void merge_products(Program& program);

/// Where only maps and rows read a concatenation, has them read its parts instead.
void split_joins(Program& program);

}  // namespace framewell::graph
