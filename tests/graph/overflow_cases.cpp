#include "graph/overflow_cases.hpp"

#include "support/support.hpp"

namespace framewell::test {
namespace {

using Name = std::string;

/// A dense convolution whose results are about `gain` times its inputs.
Name scaled_conv(ModelBuilder& m, const Name& x, float gain) {
  const auto seed = static_cast<unsigned>(m.graph().constants.size());
  return m.node("Conv", {x, m.constant(random_tensor({8, 8, 3, 3}, seed, -gain / 5, gain / 5))},
                {{"pads", Shape(4, 1)}});
}

Name scaled_product(ModelBuilder& m, const Name& x, float gain) {
  const auto seed = static_cast<unsigned>(m.graph().constants.size());
  return m.node("MatMul", {x, m.constant(random_tensor({32, 32}, seed, -gain / 3, gain / 3))});
}

/// `middle` takes values that are about 1,000 times the input's, and gives them back small.
Case around(const std::string& name, Name (*middle)(ModelBuilder&, const Name&)) {
  return {name, [middle](ModelBuilder& m) {
            const Name x = m.conv(m.input("x", {-1, 8, 6, 6}), 8, 8, 1);
            m.output("y", m.conv(m.conv(middle(m, x), 8, 8, 1), 8, 8, 1));
          }};
}

Name rise_and_fall(ModelBuilder& m, const Name& x) {
  return scaled_conv(m, scaled_conv(m, scaled_conv(m, x, 1000), 1e-3F), 1e-3F);
}

Name behind_relu(ModelBuilder& m, const Name& x) {
  Name y = x;
  for (const float gain : {1000.0F, 1e-3F, 1e-3F, 1.0F})
    y = m.node("Relu", {scaled_conv(m, y, gain)});
  return y;
}

Name behind_clip(ModelBuilder& m, const Name& x) {
  return m.node("Clip",
                {scaled_conv(m, scaled_conv(m, x, 1000), 1e-3F), m.scalar(0), m.scalar(2000)});
}

Name behind_sigmoid(ModelBuilder& m, const Name& x) {
  return m.node("Sigmoid", {scaled_conv(m, m.node("Relu", {scaled_conv(m, x, 1000)}), 1e-6F)});
}

Name behind_comparison(ModelBuilder& m, const Name& x) {
  const Name large = m.node("GlobalMaxPool", {scaled_conv(m, x, 1000)});
  return m.node("Where", {m.node("Less", {large, m.scalar(1e8F)}), x, m.scalar(0)});
}

/// Each ReLU follows a bias, so that it fuses into its product.
Name in_products(ModelBuilder& m, const Name& x) {
  Name y = m.node("Reshape", {x, m.integers({-1, 9, 32})});
  for (const float gain : {1000.0F, 1e-3F, 1e-3F, 1.0F})
    y = m.node("Relu", {m.node("Add", {scaled_product(m, y, gain), m.weights({32})})});
  return m.node("Reshape", {y, m.integers({-1, 8, 6, 6})});
}

Name in_depthwise(ModelBuilder& m, const Name& x) {
  const Name large = m.conv(m.node("Mul", {x, m.scalar(1000)}), 8, 8, 3, 1, 8);
  return m.node("Tanh", {m.node("Mul", {large, m.scalar(1e-6F)})});
}

}  // namespace

const std::vector<Case>& overflow_cases() {
  static const std::vector<Case> cases{around("rise_and_fall", rise_and_fall),
                                       around("behind_relu", behind_relu),
                                       around("behind_clip", behind_clip),
                                       around("behind_sigmoid", behind_sigmoid),
                                       around("behind_comparison", behind_comparison),
                                       around("in_products", in_products),
                                       around("in_depthwise", in_depthwise)};
  return cases;
}

}  // namespace framewell::test
