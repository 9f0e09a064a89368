#include <algorithm>

#include "graph/operators/registry.hpp"
#include "graph/operators/symbol.hpp"

namespace framewell::graph {
namespace {

/// Each step is a few kernels of its own.
constexpr std::int64_t most_time_steps = 1024;

std::string direction_of(const Node& node) {
  const std::string usual = node.op == "LSTM" ? "Sigmoid,Tanh,Tanh" : "Sigmoid,Tanh";
  choice_of(node, "activations", {usual, usual + ',' + usual});
  if (node.attributes.contains("clip") || node.integer("input_forget", 0) != 0) {
    fail(ErrorCode::unsupported, "it clips or couples its gates");
  }
  return choice_of(node, "direction", {"forward", "reverse", "bidirectional"});
}

/// One direction of an LSTM or a GRU.
class Cell {
 public:
  Cell(const Call& call, std::int64_t direction, std::int64_t width)
      : call_(call), direction_(direction), width_(width) {}

  /// Of an input that has an entry for each direction.
  Symbol own(const Value& both) const {
    return {call_.builder,
            call_.run("Gather", {both, Builder::scalar(direction_, DataType::int64)})};
  }

  /// `count` gates' share of the last axis.
  Symbol gates(const Value& all, int first, int count = 1) const {
    const View view =
        sliced(call_.builder.stored(all), all.rank() - 1, first * width_, count * width_);
    return {call_.builder, Builder::value_of(view, all.type)};
  }

  /// x by some gates' weights, plus their biases, which start at gate `biases`.
  Symbol projected(const Value& x, std::size_t input, int first, int count, int biases) const {
    const Value weights = gates(call_.run("Transpose", {own(call_[input])}), first, count);
    const Symbol sums(call_.builder, call_.run("MatMul", {x, weights}));
    return (call_.has(3) ? sums + gates(own(call_[3]), biases + first, count) : sums).kept();
  }

  /// These return the next hidden state. `given` is what the step's input adds to each gate.
  Symbol lstm(const Symbol& given, const Symbol& hidden, Symbol& memory) const {
    const Symbol fed_back = projected(hidden, 2, 0, 4, 4);
    const auto sum = [&](int gate) { return gates(given, gate) + gates(fed_back, gate); };
    const auto opening = [&](int gate) {
      return (call_.has(7) ? sum(gate) + gates(own(call_[7]), gate) * memory : sum(gate))
          .apply(Op::sigmoid);
    };
    memory = (opening(2) * memory + opening(0) * sum(3).apply(Op::tanh)).kept();
    return opening(1) * memory.apply(Op::tanh);
  }

  Symbol gru(const Symbol& given, const Symbol& hidden) const {
    const bool resets_last = call_.node.integer("linear_before_reset", 0) != 0;
    const Symbol fed_back = projected(hidden, 2, 0, resets_last ? 3 : 2, 3);
    const auto opening = [&](int gate) {
      return (gates(given, gate) + gates(fed_back, gate)).apply(Op::sigmoid);
    };
    const Symbol recalled =
        resets_last ? opening(1) * gates(fed_back, 2) : projected(opening(1) * hidden, 2, 2, 1, 3);
    return (1 - opening(0)) * (gates(given, 2) + recalled).apply(Op::tanh) + opening(0) * hidden;
  }

 private:
  const Call& call_;
  std::int64_t direction_;
  std::int64_t width_;
};

void check_recurrent_shapes(const Call& call, const Shape& outputs, std::int64_t features) {
  const std::int64_t directions = outputs[1];
  const std::int64_t width = outputs[3];
  const std::int64_t all = (call.node.op == "LSTM" ? 4 : 3) * width;
  const Shape state = call.node.integer("layout", 0) == 0 ? Shape{directions, outputs[2], width}
                                                          : Shape{outputs[2], directions, width};
  const std::map<std::size_t, Shape> expected{{1, {directions, all, features}},
                                              {2, {directions, all, width}},
                                              {3, {directions, 2 * all}},
                                              {5, state},
                                              {6, state},
                                              {7, {directions, 3 * width}}};
  for (const auto& [index, shape] : expected) {
    if (index > 2 && !call.has(index)) continue;
    require(call.floats(index).shape == shape, "its input {} is {}, not {}", index + 1,
            to_string(call.input(index).shape), to_string(shape));
  }
  if (outputs[0] == 0 || outputs[0] > most_time_steps) {
    fail(ErrorCode::unsupported, "it has {} steps, not 1 to {}", outputs[0], most_time_steps);
  }
  if (call.has(4) && call.integers(4, "sequence lengths") != Shape(outputs[2], outputs[0])) {
    fail(ErrorCode::unsupported, "its sequences differ in length");
  }
}

Values recurrent(Call& call) {
  Builder& builder = call.builder;
  const bool lstm = call.node.op == "LSTM";
  const std::string direction = direction_of(call.node);
  const auto laid_out = [&](const Value& value, const Shape& order) {
    if (call.node.integer("layout", 0) == 0) return value;
    return call.run("Transpose", {value}, {{"perm", order}});
  };
  require(call.floats(0).rank() == 3 && call.floats(2).rank() == 3, "its inputs' ranks are not 3");
  const Value x = laid_out(call.input(0), {1, 0, 2});
  const std::int64_t steps = x.shape[0];
  const Shape state{x.shape[1], bounded(call.input(2).shape[2], 1, "hidden size")};
  const Shape shape{steps, direction == "bidirectional" ? 2 : 1, state[0], state[1]};
  check_recurrent_shapes(call, shape, x.shape[2]);

  const View outputs = builder.allocate(builder.narrow_type(), shape, row_major(4));
  Values hiddens;
  Values memories;
  for (std::int64_t way = 0; way < shape[1]; ++way) {
    const Cell cell(call, way, state[1]);
    const auto initial = [&](std::size_t index) {
      if (call.has(index)) return cell.own(laid_out(call.input(index), {1, 0, 2}));
      return Symbol(builder,
                    call.run("Expand", {Builder::scalar(0, x.type), builder.integers(state)}));
    };
    const Symbol projected = cell.projected(x, 1, 0, lstm ? 4 : 3, 0);
    Symbol hidden = initial(5);
    Symbol memory = initial(6);
    for (std::int64_t step = 0; step < steps; ++step) {
      const std::int64_t time = way == 1 || direction == "reverse" ? steps - 1 - step : step;
      const Symbol given(builder,
                         call.run("Gather", {projected, Builder::scalar(time, DataType::int64)}));
      const View place = reshaped(sliced(sliced(outputs, 0, time, 1), 1, way, 1), state).value();
      builder.store(place, lstm ? cell.lstm(given, hidden, memory) : cell.gru(given, hidden));
      hidden = {builder, Builder::value_of(place, x.type)};
    }
    hiddens.push_back(hidden.reshape({1, state[0], state[1]}));
    memories.push_back(memory.reshape({1, state[0], state[1]}));
  }
  Values results{laid_out(Builder::value_of(outputs, x.type), {2, 0, 1, 3}),
                 laid_out(call.run("Concat", hiddens), {1, 0, 2})};
  if (lstm) results.push_back(laid_out(call.run("Concat", memories), {1, 0, 2}));
  return results;
}

}  // namespace

Operators recurrent_operators() {
  return {{"GRU", {Role::other, recurrent, direction_of}},
          {"LSTM", {Role::other, recurrent, direction_of}}};
}

}  // namespace framewell::graph
