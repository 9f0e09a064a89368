#include "graph/fusion_cases.hpp"

#include <cmath>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

/// Writes models in fewer words.
struct Sketch {
  using Name = std::string;
  ModelBuilder& m;

  void show(const Name& value, DataType type = DataType::float32) const {
    m.output("out" + std::to_string(m.graph().outputs.size()), value, {}, type);
  }
  Name with(const std::string& op, const Name& x, float number) const {
    return m.node(op, {x, m.scalar(number)});
  }
  Name cast(const Name& x, std::int64_t onnx_type) const {
    return m.node("Cast", {x}, {{"to", onnx_type}});
  }
  Name reshape(const Name& x, const Shape& shape) const {
    return m.node("Reshape", {x, m.integers(shape)});
  }
  Name transpose(const Name& x, const Shape& order) const {
    return m.node("Transpose", {x}, {{"perm", order}});
  }
  Name slice(const Name& x, std::int64_t axis, std::int64_t from, std::int64_t to) const {
    return m.node("Slice", {x, m.integers({from}), m.integers({to}), m.integers({axis})});
  }
  Name along(const std::string& op, const std::vector<Name>& inputs, std::int64_t axis) const {
    return m.node(op, inputs, {{"axis", axis}});
  }
  Name mean(const Name& x, const Shape& axes) const {
    return m.node("ReduceMean", {x}, {{"axes", axes}});
  }
  Name linear(const Name& x, std::int64_t from, std::int64_t to) const {
    return m.node("Add", {m.weights({to}), m.node("MatMul", {x, m.weights({from, to})})});
  }
  Name norm(const Name& x, std::int64_t size) const {
    return m.node("LayerNormalization",
                  {x, m.constant(random_tensor({size}, 1, 0.5F, 1.5F)), m.weights({size})});
  }
  Name spelled_norm(const Name& x) const {
    const Name centred = m.node("Sub", {x, mean(x, {-1})});
    const Name variance = mean(with("Pow", centred, 2), {-1});
    return m.node("Div", {centred, m.node("Sqrt", {with("Add", variance, 1e-5F)})});
  }
  Name gelu(const Name& x, float root = std::sqrt(2.0F)) const {
    const Name curve = with("Add", m.node("Erf", {with("Div", x, root)}), 1);
    return with("Mul", m.node("Mul", {x, curve}), 0.5F);
  }
  /// Of [images, tokens, heads * size], by head.
  Name heads(const Name& x, const Shape& sides, const Shape& order = {0, 2, 1, 3}) const {
    return transpose(reshape(x, sides), order);
  }
  /// Hides each query's first keys, more of them for each, and a whole tile from the last.
  Name mask(std::int64_t queries, std::int64_t keys, float hidden) const {
    std::vector<float> values(queries * keys);
    for (std::int64_t query = 0; query < queries; ++query) {
      std::fill_n(&values[query * keys], query * (keys - 1) / (queries - 1), hidden);
    }
    return m.constant(tensor_of(DataType::float32, {queries, keys}, values));
  }
  /// Shows the places as float32, since an error is measured on them.
  void top(const Name& x, std::int64_t k, std::int64_t axis, std::int64_t largest = 1) const {
    const auto both =
        m.node("TopK", {x, m.integers({k})}, {{"axis", axis}, {"largest", largest}}, 2);
    show(cast(both[0], 1));
    show(cast(both[1], 1));
  }
};

void top_k(ModelBuilder& m) {
  const Sketch s{m};
  const std::string x = m.input("x", {2, 37, 5});
  s.top(x, 7, 1);
  s.top(x, 5, -1, 0);
  s.top(x, 1, 0);
  s.top(m.weights({3, 9}), 4, 1);
  const std::string tied = m.node("Round", {s.with("Mul", x, 3)});
  s.top(tied, 20, 1);
  s.top(s.cast(tied, 7), 37, 1, 0);
  s.top(s.cast(tied, 11), 3, 1);
}

void long_top_k(ModelBuilder& m) {
  const Sketch s{m};
  const std::string x = m.input("x", {1, 8400});
  s.top(x, 300, 1);
  s.top(m.node("Round", {s.with("Mul", x, 40)}), 2500, 1);
}

/// A vision transformer's block, with one product for queries, keys and values.
void packed_block(ModelBuilder& m) {
  const Sketch s{m};
  const Shape sides{1, 70, 2, 16};
  const auto x = m.node("Add", {m.input("x", {1, 70, 32}), m.weights({70, 32})});
  const auto all = s.linear(s.norm(x, 32), 32, 96);
  const auto query = s.with("Mul", s.heads(s.slice(all, 2, 0, 32), sides), 0.5F);
  const auto key = s.with("Mul", s.heads(s.slice(all, 2, 32, 64), sides, {0, 2, 3, 1}), 0.75F);
  const auto weights = m.node("Softmax", {m.node("MatMul", {query, key})});
  const auto mixed = m.node("MatMul", {weights, s.heads(s.slice(all, 2, 64, 96), sides)});
  const auto merged = s.reshape(s.transpose(mixed, {0, 2, 1, 3}), {1, 70, 32});
  const auto y = m.node("Add", {s.linear(merged, 32, 32), x});
  const auto branch = s.linear(s.gelu(s.linear(s.spelled_norm(y), 32, 64)), 64, 32);
  s.show(s.norm(m.node("Add", {y, m.node("Mul", {branch, m.weights({32})})}), 32));
}

/// Two images, heads of 15 and a mask of -inf, with three products and a norm after the sum.
void masked_block(ModelBuilder& m) {
  const Sketch s{m};
  const Shape sides{2, 83, 8, 15};
  const auto x = s.norm(m.input("x", {2, 83, 120}), 120);
  const auto query = s.heads(s.with("Mul", s.linear(x, 120, 120), 0.25F), sides);
  const auto key = s.heads(s.linear(x, 120, 120), sides, {0, 2, 3, 1});
  const auto value = s.heads(s.linear(x, 120, 120), sides);
  const auto scores = m.node("Add", {m.node("MatMul", {query, key}), s.mask(83, 83, -INFINITY)});
  const auto mixed = m.node("MatMul", {m.node("Softmax", {scores}), value});
  const auto merged = s.reshape(s.transpose(mixed, {0, 2, 1, 3}), {2, 83, 120});
  s.show(s.norm(m.node("Add", {x, s.linear(merged, 120, 120)}), 120));
}

/// YOLO11's: cut from a convolution's channels, with the weights on the right.
void convolution_attention(ModelBuilder& m) {
  const Sketch s{m};
  const auto all = s.reshape(m.conv(m.input("x", {1, 8, 5, 7}), 8, 64, 1), {1, 2, 32, 35});
  const auto query = s.transpose(s.slice(all, 2, 0, 8), {0, 1, 3, 2});
  const auto scores = s.with("Mul", m.node("MatMul", {query, s.slice(all, 2, 8, 16)}), 2);
  const auto weights = s.transpose(m.node("Softmax", {scores}), {0, 1, 3, 2});
  s.show(s.reshape(m.node("MatMul", {s.slice(all, 2, 16, 32), weights}), {1, 32, 5, 7}));
}

/// A softmax down the columns, with the lowest float as its mask; and rows with nothing to see.
void unusual_attention(ModelBuilder& m) {
  const Sketch s{m};
  const auto few = m.input("few", {3, 128});
  const auto many = m.input("many", {400, 128});
  const auto scores = s.with("Div", m.node("MatMul", {many, s.transpose(few, {1, 0})}), 4);
  const auto hidden = m.node("Add", {scores, s.transpose(s.mask(3, 400, -3.4e38F), {1, 0})});
  const auto weights = s.transpose(s.along("Softmax", {hidden}, 0), {1, 0});
  s.show(m.node("MatMul", {weights, s.slice(many, 1, 3, 10)}));

  const auto blind = m.constant(tensor_of<float>(DataType::float32, {3, 1}, {0, -INFINITY, 0}));
  const auto own = m.node("MatMul", {few, s.transpose(many, {1, 0})});
  const auto shares = m.node("Softmax", {m.node("Add", {s.with("Div", own, 4), blind})});
  const auto is_nan = m.node("Not", {m.node("Equal", {shares, shares})});
  s.show(m.node("MatMul", {m.node("Where", {is_nan, m.scalar(0), shares}), many}));
}

void attention_operator(ModelBuilder& m) {
  const Sketch s{m};
  const auto query = m.input("query", {2, 4, 19, 24});
  const auto key = m.input("key", {2, 2, 19, 24});
  const auto value = m.input("value", {2, 2, 19, 40});
  s.show(m.node("Attention", {query, key, value}, {{"is_causal", std::int64_t{1}}}));
  const auto seen = m.node("Less", {m.input("mask", {2, 1, 19, 19}), m.scalar(0.5F)});
  s.show(m.node("Attention", {query, key, value, seen}, {{"scale", 0.7F}}));
  const auto tokens = m.input("tokens", {1, 9, 24});
  const std::int64_t count = 3;
  s.show(m.node("Attention", {tokens, tokens, tokens, m.weights({9, 9})},
                {{"q_num_heads", count}, {"kv_num_heads", count}, {"softcap", 0.5F}}));
}

void not_attention(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {2, 12, 8});
  const auto scores = [&](const std::string& of) {
    return s.with("Mul", m.node("MatMul", {of, s.transpose(of, {0, 2, 1})}), 0.1F);
  };
  s.show(m.node("MatMul", {s.along("Softmax", {scores(x)}, 0), x}));
  s.show(m.node("MatMul", {s.along("Softmax", {scores(x)}, 1), x}));
  s.show(m.node("MatMul", {m.node("LogSoftmax", {scores(x)}), x}));
  s.show(m.node("MatMul", {m.node("Sqrt", {m.node("Softmax", {scores(x)})}), x}));
  const auto shown = m.node("Softmax", {scores(x)});
  s.show(shown);
  s.show(m.node("MatMul", {shown, x}));
  const auto wide = m.input("wide", {2, 12, 136});
  s.show(m.node("MatMul", {m.node("Softmax", {scores(wide)}), wide}));
}

void epilogues(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.node("Relu", {s.linear(m.input("x", {3, 5, 7}), 7, 13)});
  const auto y = m.node("Gelu", {s.linear(x, 13, 13)}, {{"approximate", std::string("tanh")}});
  const auto z = m.node("Relu", {m.node("Sub", {x, s.with("Div", s.linear(y, 13, 13), 3)})});
  const auto one = m.node("Gelu", {s.linear(z, 13, 1)});
  s.show(m.node("Add", {s.linear(one, 1, 6), m.input("wide", {3, 5, 6})}));
  s.show(s.linear(s.reshape(s.slice(s.slice(z, 0, 1, 2), 1, 2, 3), {1, 13}), 13, 1));
}

/// The first product takes the second's float32 result as its residual, before that is fused.
void crossed_residuals(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {8, 8});
  const auto first = m.node("MatMul", {x, m.weights({8, 8})});
  const auto second = s.reshape(s.linear(x, 8, 8), {1, 8, 8});
  s.show(m.node("Add", {first, second}));
}

/// Siblings of odd widths, whose weights lie either way, and a lone product to be padded.
void odd_widths(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = s.norm(m.input("x", {6, 16}), 16);
  const auto turned = m.node("Gemm", {x, m.weights({5, 16})}, {{"transB", std::int64_t{1}}});
  s.show(m.node("Softmax", {turned}));
  s.show(m.node("Softmax", {m.node("Tanh", {s.linear(x, 16, 11)})}));
  s.show(m.node("Softmax", {s.linear(m.node("Relu", {s.linear(x, 16, 24)}), 24, 37)}));
}

void not_epilogues(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {8, 8});
  const auto product = [&] { return m.node("MatMul", {x, m.weights({8, 8})}); };
  for (const std::string& y :
       {s.gelu(product(), 1.3F), s.with("Max", product(), 0.1F),
        m.node("Add", {product(), m.weights({8, 1})}), m.node("Sub", {product(), x}),
        m.node("Add", {product(), s.transpose(x, {1, 0})}), s.with("Mul", product(), 1e6F),
        m.node("Add", {m.node("Relu", {product()}), x})}) {
    s.show(y);
  }
}

/// A detector's tail: three scales joined, a softmax of 16 bins, and its weighted sum both ways.
void box_softmax(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {1, 8, 6, 10});
  for (const bool by_convolution : {false, true}) {
    std::vector<std::string> scales;
    for (const std::int64_t stride : {1, 2, 3}) {
      scales.push_back(s.reshape(m.conv(x, 8, 72, 1, stride), {1, 72, -1}));
    }
    const auto all = s.along("Concat", scales, 2);
    const auto bins = s.reshape(s.slice(all, 1, 0, 64), {1, 4, 16, -1});
    const auto shares = s.along("Softmax", {s.transpose(bins, {0, 2, 1, 3})}, 1);
    const auto sum =
        by_convolution ? m.conv(shares, 16, 1, 1)
                       : m.node("ReduceSum",
                                {m.node("Mul", {shares, m.weights({16, 1, 1})}), m.integers({1})});
    const auto scores = m.node("Sigmoid", {s.slice(all, 1, 64, 72)});
    s.show(s.along("Concat", {s.reshape(sum, {1, 4, -1}), scores}, 1));
  }
}

/// One of each way to share a row among threads.
void row_lengths(ModelBuilder& m) {
  const Sketch s{m};
  for (const Shape& shape : {Shape{70, 3}, Shape{9, 197}, Shape{5, 776}, Shape{3, 6625}}) {
    s.show(m.node("Softmax", {m.input("x" + std::to_string(shape[1]), shape)}));
  }
  const auto planes = m.input("planes", {2, 300, 24});
  s.show(s.along("LogSoftmax", {planes}, 1));
  s.show(s.along("Softmax", {planes}, 0));
  const auto mean = s.mean(planes, {0, 2});
  s.show(m.node("Sub", {s.mean(s.with("Pow", planes, 2), {0, 2}), m.node("Mul", {mean, mean})}));
}

void not_the_same_rows(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {6, 6});
  s.show(s.mean(m.node("Softmax", {x}), {0}));
  s.show(m.node("Sub", {x, s.reshape(s.mean(x, {1}), {6})}));
  const auto endless = m.input("endless", {20000});
  s.show(m.node("Sub", {endless, s.mean(endless, {0})}));
}

/// Float16 could hold neither these values' differences well, nor their squares at all.
void norm_near_300(ModelBuilder& m) {
  const Sketch s{m};
  const auto near = s.with("Add", s.with("Mul", s.linear(m.input("x", {5, 16}), 16, 48), 8), 300);
  s.show(s.linear(s.spelled_norm(near), 48, 8));
  const auto halves = s.cast(m.input("halves", {5, 48}, DataType::float16), 1);
  s.show(s.spelled_norm(s.with("Add", s.with("Mul", halves, 290), 300)));
}

/// Once its copies are gone, one part of the concatenation is made from another.
void part_from_part(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.node("Mul", {m.input("x", {2, 8}), m.input("y", {2, 8})});
  s.show(s.slice(s.along("Concat", {x, m.node("Tanh", {x})}, 0), 0, 1, 3));
}

/// Float16 would hold neither the scaled weights nor the results.
void tiny_scales(ModelBuilder& m) {
  const Sketch s{m};
  const auto x = m.input("x", {1, 8, 4, 16});
  const Shape window{2, 2};
  s.show(s.with("Mul", s.linear(x, 16, 8), 1e-7F));
  s.show(s.transpose(s.with("Div", s.linear(x, 16, 8), 1e7F), {3, 2, 1, 0}));
  for (const auto& y :
       {s.with("Mul", m.conv(x, 8, 8, 1), 1e-7F), s.with("Div", m.conv(x, 8, 8, 3), 1e7F)}) {
    s.show(m.node("MaxPool", {y}, {{"kernel_shape", window}}));
  }
}

}  // namespace

const std::vector<Case>& fusion_cases() {
  static const std::vector<Case> cases{{"top_k", top_k},
                                       {"long_top_k", long_top_k},
                                       {"packed_block", packed_block},
                                       {"masked_block", masked_block},
                                       {"convolution_attention", convolution_attention},
                                       {"unusual_attention", unusual_attention},
                                       {"attention_operator", attention_operator, 23},
                                       {"not_attention", not_attention},
                                       {"epilogues", epilogues, 20},
                                       {"crossed_residuals", crossed_residuals},
                                       {"odd_widths", odd_widths},
                                       {"not_epilogues", not_epilogues},
                                       {"box_softmax", box_softmax},
                                       {"row_lengths", row_lengths},
                                       {"not_the_same_rows", not_the_same_rows},
                                       {"norm_near_300", norm_near_300},
                                       {"part_from_part", part_from_part},
                                       {"tiny_scales", tiny_scales}};
  return cases;
}

}  // namespace framewell::test
