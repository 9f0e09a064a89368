#include "graph/composite_cases.hpp"

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using Id = std::string;
using With = ModelBuilder::Attributes;

void emit(ModelBuilder& m, const Id& op, const std::vector<Id>& inputs, const With& with = {},
          DataType type = DataType::float32) {
  m.output("out" + std::to_string(m.graph().outputs.size()), m.node(op, inputs, with), {}, type);
}

Id table(ModelBuilder& m, const Shape& shape, const Shape& values,
         DataType type = DataType::int64) {
  return m.constant(tensor_of(type, shape, values));
}

void transposed_convolutions(ModelBuilder& m) {
  const Id x = m.input("x", {2, 6, 5, 4});
  const Id doubled = m.node("ConvTranspose", {x, m.weights({6, 8, 2, 2}), m.weights({8})},
                            {{"strides", Shape{2, 2}}});
  emit(m, "Conv", {m.node("Relu", {doubled}), m.weights({3, 8, 1, 1})});
  emit(m, "ConvTranspose", {x, m.weights({6, 5, 4, 3})},
       {{"strides", Shape{2, 3}}, {"pads", Shape{1, 2, 1, 0}}, {"output_padding", Shape{0, 2}}});
  emit(m, "ConvTranspose", {x, m.weights({6, 2, 3, 2}), m.weights({6})},
       {{"strides", Shape{2, 2}}, {"dilations", Shape{3, 4}}, {"group", 3}});
  emit(m, "ConvTranspose", {x, m.weights({6, 1, 4, 1})},
       {{"strides", Shape{2, 3}}, {"auto_pad", "SAME_UPPER"}, {"group", 6}});
  emit(m, "ConvTranspose", {m.input("line", {1, 4, 7}), m.input("filter", {4, 3, 5})},
       {{"strides", Shape{3}}, {"output_shape", Shape{20}}});
}

void volumes(ModelBuilder& m) {
  const Id x = m.input("x", {2, 4, 5, 6, 3});
  const With window{{"kernel_shape", Shape{3, 2, 2}},
                    {"strides", Shape{2, 2, 1}},
                    {"pads", Shape{1, 0, 1, 1, 1, 0}}};
  emit(m, "Conv", {x, m.weights({5, 4, 3, 2, 2}), m.weights({5})}, window);
  emit(m, "Conv", {x, m.weights({6, 2, 2, 3, 1})}, {{"group", 2}, {"dilations", Shape{2, 1, 1}}});
  emit(m, "ConvTranspose", {x, m.weights({4, 3, 3, 2, 2})}, window);
  emit(m, "MaxPool", {x}, window);
  emit(m, "AveragePool", {x}, window);
}

void computed_filters(ModelBuilder& m) {
  emit(m, "Conv",
       {m.input("x", {2, 6, 7, 8}), m.input("filter", {4, 3, 3, 2}), m.input("bias", {4})},
       {{"group", 2},
        {"strides", Shape{2, 1}},
        {"dilations", Shape{1, 3}},
        {"pads", Shape{1, 0, 2, 1}}});
}

void blocks(ModelBuilder& m) {
  const Id x = m.input("x", {2, 32, 4, 6});
  for (const char* mode : {"DCR", "CRD"}) {
    emit(m, "DepthToSpace", {m.conv(x, 32, 32, 1)}, {{"blocksize", 2}, {"mode", mode}});
  }
  emit(m, "SpaceToDepth", {x}, {{"blocksize", 2}});
  emit(m, "Conv", {m.node("SpaceToDepth", {x}, {{"blocksize", 2}}), m.weights({3, 128, 1, 1})});
}

void grid_samples(ModelBuilder& m) {
  const Id x = m.input("x", {2, 8, 5, 7});
  const Id grid = m.node("Mul", {m.input("grid", {2, 3, 4, 2}), m.scalar(1.6F)});
  int aligned = 0;
  for (const char* mode : {"nearest", "linear", "cubic"}) {
    for (const char* padding : {"zeros", "reflection", "border"}) {
      emit(m, "GridSample", {x, grid},
           {{"mode", mode}, {"padding_mode", padding}, {"align_corners", aligned ^= 1}});
    }
  }
  emit(m, "GridSample",
       {m.conv(x, 8, 8, 1),
        m.node("AffineGrid", {m.input("theta", {2, 2, 3}), m.integers({2, 8, 3, 6})})});
  emit(m, "GridSample", {m.input("volume", {1, 2, 3, 4, 5}), m.input("points", {1, 2, 1, 9, 3})});
}

void filtered_resizes(ModelBuilder& m) {
  const Id x = m.input("x", {1, 3, 9, 6});
  const Id sizes = m.integers({1, 3, 4, 11});
  emit(m, "Resize", {x, "", "", sizes}, {{"mode", "cubic"}});
  emit(m, "Resize", {x, "", "", sizes}, {{"mode", "linear"}, {"antialias", 1}});
  emit(m, "Resize", {m.weights({1, 3, 5, 5}), "", "", sizes},
       {{"mode", "cubic"}, {"antialias", 1}, {"exclude_outside", 1}, {"cubic_coeff_a", -0.5F}});
  const Id region =
      m.constant(tensor_of<float>(DataType::float32, {8}, {0, 0, 0.2F, -0.1F, 1, 1, 0.7F, 0.9F}));
  emit(m, "Resize", {x, region, "", m.integers({1, 3, 9, 8})},
       {{"mode", "linear"}, {"coordinate_transformation_mode", "tf_crop_and_resize"}});
}

void gathers_and_scatters(ModelBuilder& m) {
  const Id x = m.input("x", {3, 9, 8});
  const Id picks = m.input("picks", {3, 4, 2}, DataType::int64);
  emit(m, "GatherElements", {x, picks}, {{"axis", 1}});
  emit(m, "GatherND", {x, picks}, {{"batch_dims", 1}});
  emit(m, "GatherND", {x, table(m, {2, 2}, {2, -1, 0, 3})});
  const Id updates = m.input("updates", {3, 4, 2});
  for (const char* reduction : {"none", "add", "mul", "min"}) {
    emit(m, "ScatterElements", {x, picks, updates}, {{"axis", -1}, {"reduction", reduction}});
  }
  emit(m, "ScatterND", {x, table(m, {2, 2}, {2, -1, 0, 3}), m.input("rows", {2, 8})});
  emit(m, "OneHot", {picks, m.integers({6}), m.weights({2})}, {{"axis", 1}});
  emit(m, "Trilu", {x, table(m, {}, {-2})});
  emit(m, "Trilu", {x}, {{"upper", 0}});
  emit(m, "EyeLike", {"rows"}, {{"k", 3}});
  emit(m, "Size", {x}, {}, DataType::int64);
}

void old_scatter(ModelBuilder& m) {
  emit(m, "Scatter", {m.input("x", {3, 4}), table(m, {2, 2}, {2, 0, 1, 2}), m.input("y", {2, 2})});
  emit(m, "Hardmax", {m.input("z", {2, 3, 4})});
}

void statistics(ModelBuilder& m) {
  const Id x = m.input("x", {2, 6, 3, 70});
  const Id ties = m.node("Round", {x});
  emit(m, "ArgMax", {ties}, {{"axis", 3}, {"select_last_index", 1}}, DataType::int64);
  emit(m, "ArgMin", {ties}, {{"axis", 1}, {"keepdims", 0}}, DataType::int64);
  emit(m, "CumSum", {x, table(m, {}, {-1})}, {{"reverse", 1}, {"exclusive", 1}});
  emit(m, "CumProd", {x, table(m, {}, {1})});
  for (const char* op : {"ReduceL1", "ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare"}) {
    emit(m, op, {m.node("Add", {x, m.scalar(0.5F)}), m.integers({1, 3})}, {{"keepdims", 0}});
  }
  emit(m, "GroupNormalization", {x, m.weights({6}), m.weights({6})}, {{"num_groups", 2}});
  emit(m, "RMSNormalization", {x, m.weights({70})});
  emit(m, "LpNormalization", {x}, {{"axis", 1}});
  emit(m, "MeanVarianceNormalization", {x});
  emit(m, "LRN", {x}, {{"size", 3}, {"alpha", 0.7F}});
}

void einsums(ModelBuilder& m) {
  const Id x = m.input("x", {2, 5, 5});
  const Id y = m.input("y", {1, 5, 3, 4});
  emit(m, "Einsum", {x, y}, {{"equation", "bqc,bchw->bqhw"}});
  emit(m, "Einsum", {x}, {{"equation", "...ii"}});
  emit(m, "Einsum", {x, m.weights({5, 3}), y}, {{"equation", "aij, jk, blkm -> mai"}});
  emit(m, "Einsum", {m.input("row", {6}), m.weights({4})}, {{"equation", "j,i"}});
}

void recurrences(ModelBuilder& m) {
  const Id x = m.input("x", {4, 3, 5});
  const With both{{"hidden_size", 6}, {"direction", "bidirectional"}};
  const Id state = m.input("state", {2, 3, 6});
  for (const Id& output : m.node("LSTM",
                                 {x, m.weights({2, 24, 5}), m.weights({2, 24, 6}),
                                  m.weights({2, 48}), "", state, state, m.weights({2, 18})},
                                 both, 3)) {
    emit(m, "Identity", {output});
  }
  for (const int last : {0, 1}) {
    emit(m, "GRU", {x, m.weights({1, 21, 5}), m.weights({1, 21, 7}), m.weights({1, 42})},
         {{"hidden_size", 7}, {"direction", "reverse"}, {"linear_before_reset", last}});
  }
}

void rare_functions(ModelBuilder& m) {
  const Id x = m.input("x", {3, 11});
  for (const char* op : {"Acos", "Asin", "Asinh", "Atan", "Atanh", "Celu", "Cosh", "Elu", "Mish",
                         "Selu", "Shrink", "Sign", "Sinh", "Softsign", "Swish", "Tan"}) {
    emit(m, op, {x});
  }
  emit(m, "Acosh", {m.node("Add", {x, m.scalar(3)})});
  emit(m, "ThresholdedRelu", {x}, {{"alpha", 0.3F}});
  emit(m, "Mean", {x, m.weights({11}), x});
  const Id odd = m.node("Div", {m.node("Sqrt", {x}), m.node("Round", {x})});
  emit(m, "Xor", {m.node("IsNaN", {odd}), m.node("IsInf", {odd})}, {}, DataType::boolean);
}

void quantized(ModelBuilder& m) {
  const Id scales = m.constant(random_tensor({4}, 1, 0.004F, 0.02F));
  const Id zeros = table(m, {4}, {-3, 0, 9, 100}, DataType::int8);
  const Id levels = m.node("QuantizeLinear", {m.input("x", {2, 4, 5}), scales, zeros});
  emit(m, "DequantizeLinear", {levels, scales, zeros});
  emit(m, "QuantizeLinear", {"x", m.scalar(0.003F)}, {}, DataType::uint8);
}

/// As PyTorch exports a squeeze of an open axis.
void branches(ModelBuilder& m) {
  const Id x = m.input("x", {2, 1, 3});
  const auto squeezing = [&](std::int64_t axis) {
    const Id name = "squeezed" + std::to_string(axis);
    return graph::Graph{.opset = m.graph().opset,
                        .inputs = {{x}},
                        .outputs = {{name}},
                        .constants = {{"axes", tensor_of(DataType::int64, {1}, Shape{axis})}},
                        .nodes = {{"Squeeze", name, {x, "axes"}, {name}}}};
  };
  const Id side = m.node("Shape", {x}, {{"start", 1}, {"end", 2}});
  emit(m, "Relu",
       {m.branch(m.node("Equal", {side, m.integers({1})}), squeezing(1), squeezing(-2))});
}

}  // namespace

std::vector<Case> composite_cases() {
  return {{"transposed_convolutions", transposed_convolutions},
          {"volumes", volumes},
          {"computed_filters", computed_filters},
          {"blocks", blocks},
          {"grid_samples", grid_samples, 20},
          {"filtered_resizes", filtered_resizes, 19},
          {"gathers_and_scatters", gathers_and_scatters, 18},
          {"old_scatter", old_scatter, 9},
          {"statistics", statistics, 26},
          {"einsums", einsums},
          {"recurrences", recurrences},
          {"rare_functions", rare_functions, 24},
          {"quantized", quantized},
          {"branches", branches}};
}

}  // namespace framewell::test
