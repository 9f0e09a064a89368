#include "graph/lower.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/analysis.hpp"
#include "graph/operators/registry.hpp"
#include "graph/passes/fusion.hpp"
#include "graph/passes/passes.hpp"
#include "graph/scope.hpp"

namespace framewell::graph {
namespace {

constexpr int oldest_opset = 7;

Value add_input(Builder& builder, const TensorInfo& info, const Shape& shape, const Use& use) {
  builder.enter(info.name, use.precise);
  const int rank = static_cast<int>(shape.size());
  Value given = Builder::value_of(
      builder.allocate(info.type, shape, row_major(rank), Storage::external), info.type);

  View shown;
  if (use.convolution && use.tensor_cores && rank == 4 &&
      compute_type(info.type) == DataType::float32) {
    given = builder.with_padded_channels(given);
    const View padded =
        builder.allocate(builder.narrow_type(), given.shape, channels_last(4), Storage::input);
    builder.store(padded, given);
    shown = sliced(padded, 1, 0, shape[1]);
    builder.note_padded(shown, padded);
  } else {
    shown = builder.allocate(info.type, shape, row_major(rank), Storage::input);
    builder.store(shown, given);
  }
  Program& program = builder.program();
  program.entries.push_back(std::move(program.steps.back()));
  program.steps.pop_back();
  return Builder::value_of(shown, info.type);
}

/// Several elementwise readers may each work a value out again, if that costs no further reads.
bool should_store(const Builder& builder, const Program& program, const Value& value) {
  if (value.use.readers < 2 || builder.is_constant(value)) return false;
  const std::int64_t count = element_count(value.shape);
  const auto is_full_read = [&](const Term& term) {
    return term.reads() && program.buffer(term.view).in_arena() &&
           (term.op == Op::lookup || footprint(term.view) == count);
  };
  const auto& terms = value.expr.terms;
  return !value.use.only_elementwise || std::count_if(terms.begin(), terms.end(), is_full_read) > 1;
}

std::vector<Value> lower_node(Call& call) {
  try {
    std::vector<Value> results = find_operator(call.node.op)->lower(call);
    for (std::size_t i = results.size(); i < call.node.outputs.size(); ++i) {
      if (call.uses[i].readers > 0) fail(ErrorCode::unsupported, "its output {} is read", i + 1);
    }
    results.resize(std::min(results.size(), call.node.outputs.size()));
    return results;
  } catch (const Error& error) {
    const bool about_a_shape = error.code() == ErrorCode::invalid_argument;
    fail(about_a_shape ? ErrorCode::invalid_model : error.code(), "{} '{}': {}", call.node.op,
         call.node.name, error.what());
  }
}

bool moves_precise_values(const Call& call) {
  const Role role = find_operator(call.node.op)->role;
  return (role == Role::keeps_axes || role == Role::moves_axes) &&
         std::any_of(call.uses.begin(), call.uses.end(),
                     [](const Use& use) { return use.precise; });
}

void check_sizes(const Program& program, const Step& step) {
  try {
    const auto* reduce = std::get_if<Reduce>(&step.work);
    if (reduce != nullptr) checked_bytes(DataType::float16, reduce->shape);
    const Buffer& buffer = program.buffer(step.output);
    checked_bytes(buffer.type, step.output.shape);
    checked_bytes(buffer.type, {buffer.elements});
  } catch (const Error& error) {
    fail(error.code(), "'{}': {}", step.name, error.what());
  }
}

}  // namespace

Program lower(const Graph& graph, const std::vector<Shape>& inputs, Precision precision,
              const std::set<std::string>& precise) {
  Program program = lower_at_any_size(graph, inputs, precision, precise);
  for (const Step& step : program.entries) check_sizes(program, step);
  for (const Step& step : program.steps) check_sizes(program, step);
  return program;
}

Program lower_at_any_size(const Graph& graph, const std::vector<Shape>& inputs, Precision precision,
                          const std::set<std::string>& precise) {
  if (const auto missing = unsupported_operators(graph); !missing.empty()) {
    fail(ErrorCode::unsupported, "unsupported operators: {}", fmt::join(missing, ", "));
  }
  if (graph.opset < oldest_opset) {
    fail(ErrorCode::unsupported, "opset {} is older than {}", graph.opset, oldest_opset);
  }
  Builder builder(precision, constant_budget(graph));
  Program& program = builder.program();
  auto uses = find_uses(graph, precise);
  std::unordered_map<std::string, Value> values;
  for (const auto& [name, tensor] : graph.constants) values[name] = builder.constant(tensor);
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const TensorInfo& info = graph.inputs[i];
    values[info.name] = add_input(builder, info, inputs.at(i), uses[info.name]);
  }

  const auto value_named = [&](const std::string& name) -> const Value& {
    const auto found = values.find(name);
    if (found == values.end()) fail(ErrorCode::unsupported, "'{}' is not computed", name);
    return found->second;
  };
  for (const Node& node : graph.nodes) {
    Call call{builder, node, graph.opset, {}, {}};
    for (const std::string& name : node.inputs) {
      call.inputs.push_back(name.empty() ? nullptr : &value_named(name));
    }
    for (const std::string& name : node.outputs) call.uses.push_back(uses[name]);
    if (node.outputs.empty()) continue;

    builder.enter(node.name, precise.contains(node.name) || moves_precise_values(call));
    std::vector<Value> results = lower_node(call);
    for (std::size_t i = 0; i < results.size(); ++i) {
      Value& value = results[i];
      value.use = call.uses[i];
      if (should_store(builder, program, value))
        value.expr = load(builder.stored(value), value.type);
      values[node.outputs[i]] = std::move(value);
    }
  }

  for (const TensorInfo& info : graph.outputs) {
    builder.enter(info.name);
    const Value value = builder.cast(value_named(info.name), info.type);
    const View view =
        builder.allocate(info.type, value.shape, row_major(value.rank()), Storage::output);
    builder.store(view, value);
    program.outputs.push_back(view);
  }
  return std::move(program);
}

void optimize(Program& program) {
  drop_unread_steps(program);
  fuse_epilogues(program);
  // Before maps move into their readers, so that one bias is not spread over several of them.
  fuse_products(program);
  for (int round = 0; round < 2; ++round) {  // Each of the two leaves the other more to do.
    fuse_rows(program);
    inline_maps(program);
  }
  fuse_attention(program);
  fuse_products(program);
  merge_products(program);
  elide_copies(program);
  split_joins(program);
  refine_convolutions(program);
}

}  // namespace framewell::graph
