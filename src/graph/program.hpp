#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/expr.hpp"

namespace framewell::graph {

enum class Storage {
  constant,    ///< Shared by all items.
  external,    ///< A caller's dense tensor, which only an entry reads.
  input,       ///< In the arena, and written before the steps.
  activation,  ///< In the arena.
  output,      ///< In the arena, and read after the steps.
};

/// In the arena, a buffer's items follow one another with no gap.
struct Buffer {
  Storage storage = Storage::activation;
  DataType type = DataType::float32;
  std::int64_t elements = 0;  ///< Of one item.
  Tensor constant;            ///< Dense, and converted to `type` when it is uploaded.
  bool precise = false;       ///< It was asked for in float32, so no pass may narrow it.

  bool in_arena() const { return storage != Storage::constant && storage != Storage::external; }
  std::int64_t item_stride() const { return in_arena() ? elements : 0; }
  /// Kernels count an item's elements in 32 bits, so a pass may not make one past the limit.
  bool within_limit() const;
};

struct Map {
  Expr expr;
};

/// Along the axes where the output has a side of 1 and `shape` has not.
struct Reduce {
  Op op = Op::add;  ///< Or multiply, minimum or maximum.
  Shape shape;
  Expr expr;
};

/// Several reductions along the same axes of `shape`, and then a map. In their expressions,
/// `statistic(i)` is what reduction i gave for the row.
struct Rows {
  struct Reduction {
    Op op = Op::add;
    Expr expr;
  };

  Shape shape;
  Shape kept;  ///< The same, with a side of 1 along the rows.
  std::vector<Reduction> reductions;
  Expr result;  ///< Has the output's shape, which is one of those two.
};

Expr statistic(int index, DataType type);

/// The int64 places of the first few along an axis, in order. Of equal ones the earlier comes
/// first, and NaN is the largest.
struct TopK {
  View input;
  int axis = 0;
  bool largest = true;
};

/// Height, then width.
struct Window {
  std::array<std::int64_t, 2> size{1, 1};
  std::array<std::int64_t, 2> stride{1, 1};
  std::array<std::int64_t, 2> dilation{1, 1};
  std::array<std::int64_t, 2> before{0, 0};
  std::array<std::int64_t, 2> after{0, 0};

  bool operator==(const Window&) const = default;
};

/// Input and output are [N,C,H,W], whatever their strides, as are a convolution's.
struct Pool {
  enum class Kind { maximum, mean, mean_with_padding };

  Kind kind = Kind::maximum;
  View input;
  Window window;
};

/// The input may have more channels than the weights, and the output too: the rest count as zero.
struct Conv {
  View input;
  Window window;
  std::int64_t groups = 1;
  Tensor weights;            ///< [out, in / groups, height, width], as exported.
  std::vector<float> scale;  ///< For each output channel's weights; empty means 1.
  Expr epilogue;
  View filter;  ///< The weights as a kernel reads them, once `pack_filter` has made it.
};

/// [B,M,K] by [B,K,N]. Each has a stride of 1 along one of its last two axes, and its matrices are
/// evenly spaced across items too. The output is dense, and is curve(product + bias + residual).
struct MatMul {
  enum class Curve { none, relu, gelu };

  View left;
  View right;
  /// Both have the output's shape and type. The bias is a constant that varies only along N.
  std::optional<View> bias;
  std::optional<View> residual;
  Curve curve = Curve::none;
};

/// softmax(scores) by the values, for [A,B,M,D] queries, [A,B,N,D] keys and [A,B,N,E] values, all
/// float16 with any strides.
struct Attention {
  static constexpr std::int64_t widest_head = 128;

  View query;
  View key;
  View value;
  Expr scores;               ///< [A,B,M,N]. Its accumulator is a query's product with a key.
  bool nan_is_zero = false;  ///< For a row that is wholly masked.
};

struct Step {
  std::string name;  ///< Of the node that it came from.
  View output;
  std::variant<Map, Reduce, Pool, Conv, MatMul, TopK, Rows, Attention> work;
};

/// A model at one set of input shapes, as steps that each take about one kernel. It describes one
/// item. A batch runs every step on all its items side by side, so no reshape can mix them up.
struct Program {
  std::vector<Buffer> buffers;
  /// For each input: from the caller's tensor into the layout that the steps read.
  std::vector<Step> entries;
  std::vector<Step> steps;
  std::vector<View> outputs;  ///< Dense, in their declared types.

  const Buffer& buffer(const View& view) const { return buffers[view.buffer]; }
};

/// Null for the steps that have none. Of rows, it is the result.
const Expr* expr_of(const Step& step);
/// With the reductions of rows too.
std::vector<Expr*> exprs_of(Step& step);

void for_each_read(Step& step, const std::function<void(View&)>& visit);
std::vector<View> reads_of(const Step& step);

/// Of the views that an expression loads from the arena, the one with the most elements.
const View* largest_load(const Program& program, const Expr& expr);

/// Whether a [N,C,H,W] view is what tensor cores take: channels last, in whole, aligned vectors,
/// with one pitch from pixel to pixel through all rows and items. Some of cuDNN's engines accept
/// other strides and then ignore them.
bool suits_tensor_cores(const View& view, std::int64_t item_stride);

/// The channels that a convolution's input or output is padded to.
std::int64_t padded_channels(std::int64_t channels, bool input);

}  // namespace framewell::graph
