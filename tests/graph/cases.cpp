#include "graph/cases.hpp"

#include <algorithm>

#include "core/elements.hpp"
#include "graph/composite_cases.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using Name = std::string;
using Builder = ModelBuilder;

constexpr std::int64_t operator""_i(unsigned long long value) {
  return static_cast<std::int64_t>(value);
}

void outputs(Builder& m, const std::vector<Name>& values, DataType type = DataType::float32) {
  for (const Name& value : values)
    m.output("out" + std::to_string(m.graph().outputs.size()), value, {}, type);
}

Name silu(Builder& m, const Name& x) { return m.node("Mul", {x, m.node("Sigmoid", {x})}); }

Name concat(Builder& m, const std::vector<Name>& parts, std::int64_t axis) {
  return m.node("Concat", parts, {{"axis", axis}});
}

Name reshape(Builder& m, const Name& x, const Shape& shape) {
  return m.node("Reshape", {x, m.integers(shape)});
}

Name transpose(Builder& m, const Name& x, const Shape& order) {
  return m.node("Transpose", {x}, {{"perm", order}});
}

Name slice(Builder& m, const Name& x, std::int64_t axis, std::int64_t from, std::int64_t to,
           std::int64_t step = 1) {
  return m.node("Slice",
                {x, m.integers({from}), m.integers({to}), m.integers({axis}), m.integers({step})});
}

Name index(Builder& m, std::int64_t value) {
  return m.constant(tensor_of<std::int64_t>(DataType::int64, {}, {value}));
}

Name floats(Builder& m, const std::vector<float>& values) {
  return m.constant(tensor_of(DataType::float32, {std::ssize(values)}, values));
}

Name positive(Builder& m, const Shape& shape) {
  return m.constant(random_tensor(shape, m.graph().constants.size(), 0.5F, 1.5F));
}

void split_block(Builder& m) {
  const Name x = silu(m, m.conv(m.input("x", {1, 3, 24, 20}), 3, 32, 3, 2));
  const std::vector<Name> halves = m.node("Split", {x}, {{"axis", 1_i}}, 2);
  const Name deeper = m.node("Add", {halves[1], silu(m, m.conv(halves[1], 16, 16, 3))});
  outputs(m, {silu(m, m.conv(concat(m, {halves[0], halves[1], deeper}, 1), 48, 24, 1))});
}

void residual_block(Builder& m) {
  const Name x = m.input("x", {1, 16, 9, 7});
  const Name normal = m.node(
      "BatchNormalization",
      {m.conv(x, 16, 8, 3, 2), positive(m, {8}), m.weights({8}), m.weights({8}), positive(m, {8})});
  const Name y = m.node("Relu", {m.node("Add", {normal, m.conv(x, 16, 8, 1, 2)})});
  const Name pooled = m.node("Flatten", {m.node("GlobalAveragePool", {y})});
  outputs(m, {m.node("Gemm", {pooled, m.weights({5, 8}), m.weights({5})}, {{"transB", 1_i}})});
}

void odd_convolutions(Builder& m) {
  const Name x = m.conv(m.input("x", {2, 6, 11, 9}), 6, 15, 3);
  const Name dilated =
      m.node("Conv", {m.node("HardSwish", {x}), m.weights({8, 15, 2, 3})},
             {{"dilations", Shape{2, 1}}, {"pads", Shape{0, 2, 1, 0}}, {"strides", Shape{1, 2}}});
  const Name clipped = m.node("Clip", {dilated, m.scalar(0), m.scalar(0.3F)});
  const Name line = m.node("Conv", {m.input("line", {1, 8, 13}), m.weights({8, 8, 4})},
                           {{"auto_pad", "SAME_LOWER"}, {"strides", Shape{2}}});
  outputs(m, {m.node("Conv", {clipped, m.weights({1, 8, 1, 1})}), m.node("LeakyRelu", {line})});
}

void grouped_convolutions(Builder& m) {
  const Name x = m.input("x", {1, 24, 7, 10});
  const Name depthwise = m.node("Relu", {m.conv(x, 24, 24, 5, 2, 24)});
  const Name gate =
      m.node("HardSigmoid", {m.conv(m.node("GlobalMaxPool", {depthwise}), 24, 24, 1)});
  outputs(m, {m.node("Mul", {depthwise, gate}), m.conv(x, 24, 48, 3, 1, 24),
              m.conv(x, 24, 12, 3, 1, 12), m.conv(x, 24, 15, 1, 1, 3),
              m.conv(slice(m, x, 1, 1, 19), 18, 18, 3, 1, 18)});
}

/// As ShuffleNet is exported, with the batch of 1 folded into the channels.
void channel_shuffle(Builder& m) {
  const Name x = m.node("Relu", {m.conv(m.input("x", {1, 1, 6, 5}), 1, 16, 3)});
  const Name pairs =
      reshape(m, transpose(m, reshape(m, x, {8, 2, 30}), {1, 0, 2}), {2, -1, 8, 6, 5});
  const Name odd = m.conv(m.node("Gather", {pairs, index(m, 1)}), 8, 8, 1);
  outputs(m, {concat(m, {m.node("Gather", {pairs, index(m, -2)}), odd}, 1)});
}

void detector_tail(Builder& m) {
  const Name fine = m.input("x", {1, 8, 8, 8});
  const Name coarse =
      m.node("MaxPool", {fine}, {{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}});
  const Name cells = concat(m,
                            {reshape(m, m.conv(fine, 8, 64, 1), {0, 64, -1}),
                             reshape(m, m.conv(coarse, 8, 64, 1), {0, 64, -1})},
                            2);
  const Name bins = m.node("Softmax", {reshape(m, cells, {-1, 4, 16, 80})}, {{"axis", 2_i}});
  const Name reach =
      m.node("ReduceSum", {m.node("Mul", {bins, positive(m, {16, 1})}), m.integers({2})},
             {{"keepdims", 0_i}});
  outputs(m, {concat(m, {reach, m.node("Sigmoid", {cells})}, 1)});
}

void pools(Builder& m) {
  const Name x = m.input("x", {2, 5, 10, 7});
  const Builder::Attributes padded{{"kernel_shape", Shape{3, 2}},
                                   {"strides", Shape{2, 2}},
                                   {"pads", Shape{1, 0, 1, 1}},
                                   {"ceil_mode", 1_i}};
  Builder::Attributes counting = padded;
  counting["count_include_pad"] = 1_i;
  outputs(m, {m.node("MaxPool", {x}, padded), m.node("AveragePool", {x}, padded),
              m.node("AveragePool", {x}, counting),
              m.node("MaxPool", {x}, {{"kernel_shape", Shape{2, 2}}, {"dilations", Shape{3, 2}}}),
              m.node("AveragePool", {reshape(m, x, {2, 5, 70})},
                     {{"kernel_shape", Shape{60}}, {"auto_pad", "SAME_UPPER"}})});
}

void resizes(Builder& m) {
  const Name x = m.conv(m.input("x", {1, 8, 5, 6}), 8, 8, 1);
  for (const char* mode : {"nearest", "linear"}) {
    for (const char* coordinates :
         {"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"}) {
      const Builder::Attributes how{{"mode", mode},
                                    {"coordinate_transformation_mode", coordinates}};
      outputs(m, {m.node("Resize", {x, "", floats(m, {1, 1, 2, 0.7F})}, how),
                  m.node("Resize", {x, "", "", m.integers({1, 8, 1, 13})}, how)});
    }
  }
}

void old_forms(Builder& m) {
  const Name x = m.input("x", {1, 3, 4, 5});
  const Name cut =
      m.node("Slice", {x}, {{"starts", Shape{1}}, {"ends", Shape{-1}}, {"axes", Shape{3}}});
  outputs(
      m,
      {m.node("Upsample", {x, floats(m, {1, 1, 2, 3})}), m.node("Softmax", {x}, {{"axis", 2_i}}),
       m.node("Clip", {cut}, {{"min", -0.5F}, {"max", 0.25F}}),
       m.node("Pad", {x}, {{"pads", Shape{0, 0, 1, 0, 0, 0, 0, 2}}, {"value", 3.0F}}),
       m.node("Unsqueeze", {m.node("Squeeze", {x}, {{"axes", Shape{0}}})}, {{"axes", Shape{3, 1}}}),
       m.node("Split", {x}, {{"axis", 3_i}, {"split", Shape{2, 3}}}, 2)[1]});
}

void movement(Builder& m) {
  const Name x = m.input("x", {3, 8, 16});
  const Name pads = m.integers({1, 2, -3, 0, 3, 5});
  const Name picks = m.constant(tensor_of<std::int64_t>(DataType::int64, {2, 2}, {7, -1, 0, 3}));
  outputs(m, {slice(m, x, 2, 100, -100, -3), slice(m, x, 1, 5, 2),
              reshape(m, transpose(m, x, {2, 0, 1}), {6, -1}), m.node("Transpose", {x}),
              m.node("Tile", {x, m.integers({2, 1, 3})}),
              m.node("Expand", {slice(m, x, 1, 2, 3), m.integers({2, 1, 5, 1})}),
              m.node("Gather", {x, picks}, {{"axis", 1_i}}), m.node("Pad", {x, pads, m.scalar(2)}),
              m.node("Pad", {x, m.integers({1, 2, 0, 0, 3, 5})}, {{"mode", "reflect"}}),
              m.node("Pad", {x, pads}, {{"mode", "edge"}}), m.node("Dropout", {x}),
              concat(m, {x, positive(m, {3, 1, 16}), x}, -2)});
}

void shape_arithmetic(Builder& m) {
  const Name x = m.input("x", {2, 6, 4});
  const Name sides = m.node("Shape", {x});
  const Name half = m.node("Div", {slice(m, sides, 0, 1, 2), m.integers({2})});
  const Name rest = m.node("ReduceProd", {m.node("Shape", {x}, {{"start", 2_i}})});
  const Name steps =
      m.node("Range", {index(m, 0), m.node("Gather", {sides, index(m, 2)}), index(m, 1)});
  const Name ones = m.node("ConstantOfShape", {sides},
                           {{"value", tensor_of<float>(DataType::float32, {1}, {1.5F})}});
  const Name y = m.node("Sum", {x, m.node("CastLike", {steps, x}), ones});
  outputs(m, {m.node("Reshape", {y, concat(m, {m.integers({-1}), half, rest}, 0)}), ones});
}

void functions(Builder& m) {
  const Name x = m.node("Mul", {m.input("x", {3, 5, 7}), m.scalar(4)});
  const Name size = m.node("Add", {m.node("Abs", {x}), m.scalar(0.5F)});
  for (const char* op :
       {"Ceil", "Cos", "Erf", "Exp", "Floor", "Gelu", "Neg", "Round", "Sin", "Softplus", "Tanh"}) {
    outputs(m, {m.node(op, {x})});
  }
  for (const char* op : {"Log", "Reciprocal", "Sqrt"}) outputs(m, {m.node(op, {size})});
  for (const char* op : {"Div", "Max", "Min", "PRelu", "Pow", "Sub"}) {
    outputs(m, {m.node(op, {op == Name("Pow") ? size : x, positive(m, {5, 1})})});
  }
  outputs(m, {m.node("Gelu", {x}, {{"approximate", "tanh"}}),
              m.node("Mod", {x, size}, {{"fmod", 1_i}})});
}

void other_types(Builder& m) {
  const Name bytes = m.input("bytes", {4, 8}, DataType::uint8);
  const Name whole = m.input("whole", {4, 1}, DataType::int64);
  const Name x = m.node("Cast", {bytes}, {{"to", 1_i}});
  const Name y = m.node("Cast", {m.input("halves", {8}, DataType::float16)}, {{"to", 1_i}});
  const Name either =
      m.node("Or", {m.node("Greater", {x, m.scalar(5)}), m.node("LessOrEqual", {y, m.scalar(0)})});
  const Name both = m.node(
      "And", {m.node("Less", {x, m.scalar(7)}), m.node("GreaterOrEqual", {y, m.scalar(-0.5F)})});
  outputs(m, {m.node("Where", {either, x, y}), m.node("Gather", {y, whole})});
  outputs(m, {both, m.node("Not", {m.node("Equal", {whole, index(m, 3)})})}, DataType::boolean);
  outputs(m, {m.node("Mod", {m.node("Sub", {whole, index(m, 1LL << 40)}), index(m, 7)})},
          DataType::int64);
  outputs(m, {m.node("Cast", {m.node("Mul", {x, y})}, {{"to", 10_i}})}, DataType::float16);
}

void reductions(Builder& m) {
  const Name x = m.input("x", {3, 37, 40});
  for (const Shape& axes : {Shape{2}, Shape{1}, Shape{0, 2}, Shape{0, 1, 2}}) {
    for (const char* op : {"ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin"}) {
      outputs(m, {m.node(op, {x}, {{"axes", axes}, {"keepdims", axes[0] % 2}})});
    }
  }
  outputs(m, {m.node("ReduceProd", {x}, {{"axes", Shape{0}}}),
              m.node("LogSoftmax", {x}, {{"axis", 1_i}}),
              m.node("InstanceNormalization", {x, positive(m, {37}), positive(m, {37})})});
}

void attention(Builder& m) {
  const Name x =
      m.node("LayerNormalization", {m.input("x", {2, 9, 30}), positive(m, {30}), m.weights({30})});
  const auto heads = [&](const Shape& order) {
    const Name weights = transpose(m, m.weights({30, 30}), {1, 0});
    return transpose(m, reshape(m, m.node("MatMul", {x, weights}), {2, 9, 2, 15}), order);
  };
  const Name scores = m.node("MatMul", {heads({0, 2, 1, 3}), heads({0, 2, 3, 1})});
  const Name weights = m.node("Softmax", {m.node("Mul", {scores, m.scalar(0.25F)})});
  outputs(m, {m.node("MatMul", {weights, heads({0, 2, 1, 3})})});
}

void products(Builder& m) {
  const Name x = m.input("x", {5, 7});
  const Name row = m.input("row", {7});
  const Name stack = m.input("stack", {2, 1, 7, 3});
  outputs(
      m, {m.node("MatMul", {x, row}), m.node("MatMul", {row, stack}), m.node("MatMul", {x, stack}),
          m.node("MatMul", {m.weights({4, 5}), x}), m.node("MatMul", {stack, m.weights({3, 3, 2})}),
          m.node("MatMul", {slice(m, x, 1, 1, 4), m.weights({3, 1})}),
          m.node("Gemm", {x, x, row}, {{"transA", 1_i}, {"alpha", 0.5F}, {"beta", 2.0F}})});
}

/// Squares of these values overflow float16, and the products around them are float16.
void spelled_out_layer_norm(Builder& m) {
  const Name wide = m.node("MatMul", {m.input("x", {4, 16}), m.weights({16, 64})});
  const Name x = m.node("Add", {m.node("Mul", {wide, m.scalar(900)}), m.scalar(300)});
  const auto mean = [&](const Name& of) {
    return m.node("ReduceMean", {of}, {{"axes", Shape{-1}}});
  };
  const Name centred = m.node("Sub", {x, mean(x)});
  const Name deviation = m.node("Sqrt", {mean(m.node("Pow", {centred, m.scalar(2)}))});
  outputs(m, {m.node("MatMul", {m.node("Div", {centred, deviation}), m.weights({64, 8})})});
}

/// Each of these would overflow, or lose its point, if it were stored as its convolution is.
void beyond_float16(Builder& m) {
  const Name x = m.input("x", {1, 8, 4, 4});
  const auto near = [&](float level) {
    return m.node("Add", {m.conv(x, 8, 8, 1), m.scalar(level)});
  };
  const Name powers = m.node("Exp", {near(12)});
  const Name large = near(300);
  const Name squares =
      m.node("AveragePool", {m.node("Mul", {large, large})}, {{"kernel_shape", Shape{2, 2}}});
  const Name grid = m.constant(random_tensor({4, 4}, 1, 3000, 4000));
  const Name placed = reshape(m, m.node("Add", {m.node("Sigmoid", {near(0)}), grid}), {8, 4, 4});
  const Name mixed =
      m.node("Mul", {m.input("mixed", {1, 9, 4, 4}),
                     reshape(m, floats(m, {1, 1, 1, 1, 1, 1, 1, 1, 1e6}), {9, 1, 1})});
  outputs(m, {m.node("Div", {powers, m.node("ReduceSum", {powers, m.integers({1})})}),
              m.node("Sqrt", {squares}), m.node("Sub", {placed, grid}),
              m.conv(slice(m, mixed, 1, 0, 8), 8, 8, 1), slice(m, mixed, 1, 8, 9)});
}

void corners(Builder& m) {
  const Name x = m.input("x", {1, 1, 4, 6});
  const Name bytes = m.input("bytes", {5}, DataType::uint8);
  const Name most = m.constant(tensor_of<std::int64_t>(DataType::uint8, {}, {255}));
  outputs(m, {m.node("Mod", {bytes, most})}, DataType::uint8);
  outputs(m, {m.node("Squeeze", {x, m.integers({})}), slice(m, x, 3, -1, INT64_MAX, -1),
              m.node("Pad", {x, m.integers({0, 0, 0, -2, 0, 0, 0, 3})}, {{"mode", "wrap"}}),
              m.node("Resize", {x, "", floats(m, {1, 1, 1.2F, 1})}, {{"mode", "linear"}}),
              concat(m, {x, m.node("Relu", {m.input("nothing", {1, 1, -1, 6})})}, 2)});
}

}  // namespace

ModelBuilder Case::model() const {
  ModelBuilder builder(opset);
  build(builder);
  return builder;
}

const std::vector<Case>& operator_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> all{{"split_block", split_block},
                          {"residual_block", residual_block},
                          {"odd_convolutions", odd_convolutions},
                          {"grouped_convolutions", grouped_convolutions},
                          {"channel_shuffle", channel_shuffle},
                          {"detector_tail", detector_tail},
                          {"pools", pools, 19},
                          {"resizes", resizes},
                          {"old_forms", old_forms, 9},
                          {"movement", movement},
                          {"shape_arithmetic", shape_arithmetic},
                          {"functions", functions, 20},
                          {"other_types", other_types},
                          {"reductions", reductions},
                          {"attention", attention},
                          {"products", products},
                          {"beyond_float16", beyond_float16},
                          {"corners", corners, 19},
                          {"spelled_out_layer_norm", spelled_out_layer_norm, 11}};
    for (Case& each : composite_cases()) all.push_back(std::move(each));
    return all;
  }();
  return cases;
}

std::vector<Shape> input_shapes(const graph::Graph& graph) {
  std::vector<Shape> shapes;
  for (const TensorInfo& input : graph.inputs) {
    std::ranges::replace(shapes.emplace_back(input.shape), -1, 0);
  }
  return shapes;
}

std::vector<Tensor> random_inputs(const graph::Graph& graph, const std::vector<Shape>& shapes,
                                  unsigned seed) {
  std::vector<Tensor> tensors;
  for (const TensorInfo& input : graph.inputs) {
    const bool real = input.type == DataType::float32 || input.type == DataType::float16;
    tensors.push_back(random_tensor(shapes[tensors.size()], seed * 100 + tensors.size(),
                                    real ? -1 : 0, real ? 1 : 8, input.type));
  }
  return tensors;
}

}  // namespace framewell::test
