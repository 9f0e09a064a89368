#include <array>
#include <cmath>
#include <limits>

#include "core/elements.hpp"
#include "graph/random_draft.hpp"

/// Blocks on [N,tokens,features].
namespace framewell::test {
namespace {

Drawn layer_norm(Draft& d, const Drawn& x) {
  // With a small epsilon, a few equal features would magnify their rounding errors.
  constexpr float epsilon = 0.125F;
  const Shape features{x.shape.back()};
  const std::string gain = d.uniform(features, 0.5F, 1.2F);
  const std::string shift = d.uniform(features, -0.5F, 0.5F);
  if (d.one_in(2)) return d.apply("LayerNormalization", x, {gain, shift}, {{"epsilon", epsilon}});

  const Shape last{std::ssize(x.shape) - 1};
  const Drawn centred = d.one_in(4) ? x : d.apply("Sub", x, {d.mean(x, last).name});
  const Drawn squares = d.one_in(2) ? d.apply("Pow", centred, {d.model.scalar(2)})
                                    : d.apply("Mul", centred, {centred.name});
  const Drawn variance = d.apply("Add", d.mean(squares, last), {d.model.scalar(epsilon)});
  const Drawn normal = d.apply("Div", centred, {d.apply("Sqrt", variance).name});
  // A reader of what is inside must keep its value when the rest is fused.
  const Drawn y = d.apply("Add", d.apply("Mul", normal, {gain}), {shift});
  return d.one_in(6) ? d.apply("Add", y, {centred.name}) : y;
}

Drawn with_residual(Draft& d, const Drawn& x, Drawn change) {
  if (d.one_in(4)) change = d.apply("Mul", change, {d.uniform({x.shape.back()}, -1, 1)});
  const Drawn sum =
      d.one_in(2) ? d.apply("Add", x, {change.name}) : d.apply("Add", change, {x.name});
  return d.one_in(3) ? layer_norm(d, sum) : sum;
}

Drawn perceptron(Draft& d, const Drawn& x) {
  const Drawn normal = d.one_in(3) ? x : layer_norm(d, x);
  const std::int64_t width = d.channels();
  Drawn hidden = d.activation(linear(d, normal, width), std::ssize(x.shape) - 1);
  if (d.one_in(5)) {
    hidden = d.apply("Mul", hidden, {d.apply("Tanh", linear(d, normal, width)).name});
  }
  return with_residual(d, x, linear(d, hidden, x.shape.back()));
}

/// Each is [N,heads,tokens,size].
std::array<Drawn, 3> queries_keys_values(Draft& d, const Drawn& x, std::int64_t heads,
                                         std::int64_t size) {
  const std::int64_t rows = x.shape[0];
  const std::int64_t tokens = x.shape[1];
  const auto apart = [&](const Drawn& y) {
    return d.transpose(d.reshape(y, {rows, y.shape[1], heads, y.shape[2] / heads}), {0, 2, 1, 3});
  };
  const std::int64_t width = heads * size;
  if (d.one_in(2)) {
    const Drawn memory = d.one_in(3) ? d.slice(x, 1, 0, d.between(1, tokens)) : x;
    const std::int64_t value_width = d.one_in(5) ? heads * d.among({8, 12}) : width;
    return {apart(linear(d, x, width)), apart(linear(d, memory, width)),
            apart(linear(d, memory, value_width))};
  }
  const Drawn packed = linear(d, x, 3 * width);
  if (d.one_in(2)) {
    const std::vector<Drawn> thirds = d.split(packed, 2, Shape(3, width));
    return {apart(thirds[0]), apart(thirds[1]), apart(thirds[2])};
  }
  const Drawn stack =
      d.transpose(d.reshape(packed, {rows, tokens, 3, heads, size}), {2, 0, 3, 1, 4});
  const auto third = [&](std::int64_t index) {
    const Tensor place = tensor_of<std::int64_t>(DataType::int64, {}, {index});
    return Drawn{d.apply("Gather", stack, {d.model.constant(place)}).name,
                 {rows, heads, tokens, size}};
  };
  return {third(0), third(1), third(2)};
}

/// Hides some keys from each query, but never the first.
std::string mask(Draft& d, std::int64_t queries, std::int64_t keys) {
  const float hidden = d.one_in(2) ? -std::numeric_limits<float>::infinity() : -1e9F;
  std::vector<float> values(queries * keys, 0);
  for (std::int64_t i = 0; i < queries * keys; ++i) {
    if (i % keys != 0 && d.one_in(2)) values[i] = hidden;
  }
  return d.model.constant(tensor_of(DataType::float32, {queries, keys}, values));
}

Drawn self_attention(Draft& d, const Drawn& x) {
  const std::int64_t heads = d.between(1, 3);
  const std::int64_t size = d.large() ? d.among({15, 16, 32, 40, 64, 64}) : d.among({4, 8, 15, 16});
  const Drawn normal = layer_norm(d, x);
  auto [queries, keys, values] = queries_keys_values(d, normal, heads, size);
  keys = d.transpose(keys, {0, 1, 3, 2});

  const float root = std::sqrt(static_cast<float>(size));
  const std::int64_t scaling = d.between(0, 3);
  if (scaling == 0) queries = d.apply("Mul", queries, {d.model.scalar(1 / root)});
  if (scaling == 1) {
    queries = d.apply("Mul", queries, {d.model.scalar(1 / std::sqrt(root))});
    keys = d.apply("Mul", keys, {d.model.scalar(1 / std::sqrt(root))});
  }
  Drawn scores = d.product(queries, keys);
  if (scaling == 2) scores = d.apply("Mul", scores, {d.model.scalar(1 / root)});
  if (scaling == 3) scores = d.apply("Div", scores, {d.model.scalar(root)});
  const Shape shape = scores.shape;
  if (d.one_in(4)) scores = d.apply("Add", scores, {d.uniform({heads, shape[2], shape[3]}, -2, 2)});
  if (d.one_in(4)) scores = d.apply("Add", scores, {mask(d, shape[2], shape[3])});

  const Drawn weights = d.apply("Softmax", scores);
  if (d.one_in(8)) d.model.output("attention_" + weights.name, weights.name);
  const Drawn mixed = d.transpose(d.product(weights, values), {0, 2, 1, 3});
  const Drawn joined = d.reshape(mixed, {shape[0], shape[2], heads * mixed.shape[3]});
  return with_residual(d, x, linear(d, joined, x.shape[2]));
}

Drawn mix_tokens(Draft& d, const Drawn& x) {
  return d.transpose(perceptron(d, d.transpose(x, {0, 2, 1})), {0, 2, 1});
}

Drawn with_class_token(Draft& d, const Drawn& x) {
  const Shape one{x.shape[0], 1, x.shape[2]};
  Drawn all = d.concat({{d.uniform(one, -1, 1), one}, x}, 1);
  all = d.apply("Add", all, {d.uniform({1, all.shape[1], all.shape[2]}, -0.5F, 0.5F)});
  all = self_attention(d, all);
  if (d.one_in(2)) d.model.output("class_" + all.name, linear(d, d.slice(all, 1, 0, 1), 10).name);
  return d.slice(all, 1, 1, x.shape[1]);
}

}  // namespace

Drawn linear(Draft& draft, const Drawn& x, std::int64_t to) {
  const std::int64_t from = x.shape.back();
  const float reach = std::sqrt(3.0F / static_cast<float>(from));
  if (x.shape.size() == 3 && draft.one_in(5)) {
    const Drawn rows = draft.reshape(x, {x.shape[0] * x.shape[1], from});
    const Drawn y = draft.apply(
        "Gemm", rows, {draft.uniform({to, from}, -reach, reach), draft.uniform({to}, -0.5F, 0.5F)},
        {{"transB", std::int64_t{1}}, {"alpha", draft.one_in(4) ? 0.5F : 1.0F}});
    return draft.reshape(y, {x.shape[0], x.shape[1], to});
  }
  Drawn y = draft.product(x, {draft.uniform({from, to}, -reach, reach), {from, to}});
  if (draft.one_in(4)) return y;
  const Drawn bias{draft.uniform({to}, -0.5F, 0.5F), y.shape};
  return draft.one_in(2) ? draft.apply("Add", y, {bias.name}) : draft.apply("Add", bias, {y.name});
}

Drawn token_block(Draft& draft, const Drawn& x) {
  const Shape& s = x.shape;
  // Attention takes the square of the tokens. This is ConvNeXt's way, which keeps the plane.
  if (s[2] * s[3] > (draft.large() ? 300 : 50) || draft.one_in(6)) {
    return draft.transpose(perceptron(draft, draft.transpose(x, {0, 2, 3, 1})), {0, 3, 1, 2});
  }
  Drawn tokens = draft.transpose(draft.reshape(x, {s[0], s[1], s[2] * s[3]}), {0, 2, 1});
  constexpr std::array blocks{self_attention, self_attention, with_class_token,
                              perceptron,     perceptron,     mix_tokens};
  for (std::int64_t left = draft.between(1, 2); left > 0; --left) {
    tokens = blocks[draft.between(0, blocks.size() - 1)](draft, tokens);
  }
  return draft.reshape(draft.transpose(tokens, {0, 2, 1}), s);
}

}  // namespace framewell::test
