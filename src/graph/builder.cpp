#include "graph/builder.hpp"

#include <algorithm>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/activation.hpp"
#include "graph/evaluate.hpp"

namespace framewell::graph {
namespace {

/// Past this, a kernel's registers and arguments cost more than a trip through memory.
constexpr int most_terms = 48;

HostMemory constants_of(Program& program) {
  return [&program](int buffer) {
    // Only a buffer that `allocate` has just made is ever written through this.
    const Tensor& tensor = program.buffers[buffer].constant;
    return HostArray{tensor.type(), const_cast<void*>(tensor.view().data)};
  };
}

/// Sizes are checked on the finished program, since a proof lowers far more rows than would fit.
std::int64_t checked_count(const Shape& shape) {
  check_rank(shape);
  return element_count(shape);
}

bool compares(Op op) { return op == Op::equal || op == Op::less || op == Op::less_or_equal; }

/// For a reshaped copy. Channels that were last stay last, so that it is not a transposition too.
AxisOrder order_for_copy(const View& source, const Shape& shape) {
  const int rank = static_cast<int>(shape.size());
  const auto target =
      reshaped({0, 0, shape, strides_for(shape, channels_last(rank))}, source.shape);
  const int innermost = order_of(source).back();
  return target && target->strides[innermost] == 1 && source.strides[innermost] == 1
             ? channels_last(rank)
             : row_major(rank);
}

}  // namespace

DataType Builder::narrow_type() const {
  return precision_ == Precision::float16 && !precise_ ? DataType::float16 : DataType::float32;
}

void Builder::spend(std::int64_t elements) {
  if (elements > folding_budget_) {
    fail(ErrorCode::unsupported, "the constants that the model computes are too large to fold");
  }
  folding_budget_ -= elements;
}

Value Builder::constant(const Tensor& tensor) {
  spend(element_count(tensor.shape()));
  program_.buffers.push_back(
      {Storage::constant, tensor.type(), element_count(tensor.shape()), tensor});
  const int buffer = static_cast<int>(program_.buffers.size()) - 1;
  return value_of({buffer, 0, tensor.shape(), dense_strides(tensor.shape())}, tensor.type());
}

Value Builder::integers(const Shape& values) {
  return constant(tensor_of(DataType::int64, {std::ssize(values)}, values));
}

Value Builder::scalar(double value, DataType type) { return {type, {}, literal(value, type), {}}; }

Value Builder::value_of(const View& view, DataType type) {
  checked_count(view.shape);
  return {type, view.shape, load(view, type), {}};
}

bool Builder::is_constant(const Value& value) const {
  return std::all_of(value.expr.terms.begin(), value.expr.terms.end(), [&](const Term& term) {
    return !term.reads() || program_.buffer(term.view).storage == Storage::constant;
  });
}

Tensor Builder::tensor(const Value& value, const std::string& what) {
  if (!is_constant(value)) fail(ErrorCode::unsupported, "its {} must be constant", what);
  const View view = stored(value);
  const Tensor& whole = program_.buffer(view).constant;
  const std::byte* data = whole.bytes().data() + view.offset * size_of(whole.type());
  return Tensor({whole.type(), view.shape, data, view.strides, {}}, whole.owner());
}

Expr Builder::spread(const Value& value, const Shape& shape) {
  if (value.expr.result().op == Op::literal) return value.expr;
  const View* plain = value.expr.plain_view();
  if (plain == nullptr && value.shape == shape) return value.expr;

  const View view = broadcast(stored(value), shape);
  if (!is_constant(value) || footprint(view) != 1) return load(view, value.type);
  const Tensor& tensor = program_.buffer(view).constant;
  Term term{.type = compute_type(value.type)};
  if (is_float(value.type)) {
    term.number = load_element<double>(tensor.type(), tensor.view().data, view.offset);
  } else {
    term.integer = load_element<std::int64_t>(tensor.type(), tensor.view().data, view.offset);
  }
  return {{term}};
}

Value Builder::folded(const Value& value) {
  const bool now = is_constant(value) || value.expr.root() > most_terms;
  return now ? value_of(stored(value), value.type) : value;
}

Value Builder::apply(Op op, const std::vector<Value>& args) {
  const std::size_t first = op == Op::select ? 1 : 0;
  Value result{.type = compares(op) ? DataType::boolean : args[first].type};
  for (const Value& arg : args) result.shape = broadcast_shape(result.shape, arg.shape);
  if (compute_type(args[first].type) != compute_type(args.back().type)) {
    fail(ErrorCode::invalid_model, "it mixes {} with {}", to_string(args[first].type),
         to_string(args.back().type));
  }
  std::vector<Expr> exprs;
  exprs.reserve(args.size());
  for (const Value& arg : args) exprs.push_back(spread(arg, result.shape));
  result.expr = combine(op, result.type, exprs);
  return folded(result);
}

Value Builder::cast(const Value& value, DataType type) {
  if (compute_type(type) == compute_type(value.type)) return {type, value.shape, value.expr, {}};
  return folded({type, value.shape, combine(Op::cast, type, {spread(value, value.shape)}), {}});
}

Value Builder::reduce(Op op, const Value& value, const std::vector<int>& axes) {
  if (element_count(value.shape) == 0) fail(ErrorCode::unsupported, "it reduces an empty tensor");
  Shape shape = value.shape;
  for (const int axis : axes) shape[axis] = 1;
  if (shape == value.shape) return value;

  // Statistics are never narrowed: a sum of squares overflows float16 at once.
  const bool known = is_constant(value);
  const View output = allocate(compute_type(value.type), shape, storage_order(value),
                               known ? Storage::constant : Storage::activation);
  const Reduce work{op, value.shape, value.expr};
  if (known) {
    spend(element_count(value.shape));
    evaluate(work, output, constants_of(program_));
  } else {
    emit(output, work);
  }
  return value_of(output, value.type);
}

Value Builder::lookup(const View& source, DataType type, const std::vector<Value>& indices) {
  Value result{type, Shape(source.shape.begin(), source.shape.end() - std::ssize(indices)), {}, {}};
  if (element_count(source.shape) == 0 && element_count(result.shape) > 0) {
    fail(ErrorCode::invalid_model, "it takes elements from an empty tensor");
  }
  Term term{.op = Op::lookup, .type = compute_type(type), .view = source};
  for (const Value& index : indices) {
    term.args.push_back(result.expr.add(spread(index, result.shape)));
  }
  result.expr.add(term);
  return folded(result);
}

Value Builder::reshape(const Value& value, const Shape& shape) {
  if (element_count(shape) != element_count(value.shape)) {
    fail(ErrorCode::invalid_model, "{} cannot be reshaped to {}", to_string(value.shape),
         to_string(shape));
  }
  if (shape == value.shape) return value;
  const View view = stored(value);
  if (const auto same_memory = reshaped(view, shape)) return value_of(*same_memory, value.type);
  const DataType type = program_.buffer(view).type;
  const View copy = is_constant(value)
                        ? allocate(type, shape, row_major(std::ssize(shape)), Storage::constant)
                        : allocate(type, shape, order_for_copy(view, shape));
  store(reshaped(copy, view.shape).value(), value_of(view, value.type));
  return value_of(copy, value.type);
}

View Builder::stored(const Value& value) {
  if (const View* view = value.expr.plain_view()) return *view;
  View view = stored_as(value, storage_type(value), storage_order(value));
  program_.buffers[view.buffer].precise |= value.use.precise;
  return view;
}

View Builder::stored_as(const Value& value, DataType type, const AxisOrder& order) {
  View view = allocate(type, value.shape, order,
                       is_constant(value) ? Storage::constant : Storage::activation);
  store(view, value);
  return view;
}

View Builder::narrowed(View constant) {
  const int next = static_cast<int>(program_.buffers.size());
  const auto [twin, first] = narrowed_.try_emplace({constant.buffer, narrow_type()}, next);
  if (first) {
    Buffer buffer = program_.buffer(constant);
    buffer.type = narrow_type();
    program_.buffers.push_back(std::move(buffer));
  }
  constant.buffer = twin->second;
  return constant;
}

Value Builder::with_padded_channels(const Value& value) {
  const std::int64_t channels = value.shape[1];
  const std::int64_t padded = padded_channels(channels, true);
  if (padded == channels) return value;

  View source = stored(value);
  source.shape.push_back(channels);
  source.strides.push_back(source.strides[1]);
  source.shape[1] = padded;
  source.strides[1] = 0;
  Shape indices(padded);
  for (std::int64_t channel = 0; channel < padded; ++channel) indices[channel] = channel;
  const Value index = constant(tensor_of(DataType::int32, {padded, 1, 1}, indices));
  const Value real = apply(Op::less, {index, scalar(static_cast<double>(channels), index.type)});
  return apply(Op::select, {real, lookup(source, value.type, {index}), scalar(0, value.type)});
}

View Builder::for_tensor_cores(const Value& value) {
  if (const View* view = value.expr.plain_view()) {
    for (const auto& [shown, padded] : padded_) {
      if (same_elements(*view, shown) && program_.buffer(padded).type == narrow_type())
        return padded;
    }
    const Buffer& buffer = program_.buffer(*view);
    if (buffer.type == narrow_type() && suits_tensor_cores(*view, buffer.item_stride()))
      return *view;
  }
  const Value padded = with_padded_channels(value);
  View copy = allocate(narrow_type(), padded.shape, channels_last(4));
  store(copy, padded);
  return copy;
}

DataType Builder::storage_type(const Value& value) const {
  if (compute_type(value.type) != DataType::float32) return value.type;
  if (is_constant(value) || value.use.precise) return DataType::float32;
  // What follows a convolution is stored as the convolution would, so that the two can fuse.
  const auto follows_convolution = [&](const Term& term) {
    return term.op == Op::load &&
           std::any_of(convolved_.begin(), convolved_.end(),
                       [&](const View& output) { return same_elements(output, term.view); });
  };
  const auto& terms = value.expr.terms;
  const bool narrow =
      value.use.tensor_cores || (std::any_of(terms.begin(), terms.end(), follows_convolution) &&
                                 is_activation(program_, value.expr));
  return narrow ? narrow_type() : DataType::float32;
}

AxisOrder Builder::storage_order(const Value& value) const {
  if (value.use.convolution && !is_constant(value)) return channels_last(value.rank());
  const View* largest = value.use.output ? nullptr : largest_load(program_, value.expr);
  return largest != nullptr ? order_of(*largest) : row_major(value.rank());
}

View Builder::allocate(DataType type, const Shape& shape, const AxisOrder& order, Storage storage) {
  Buffer buffer{storage, type, checked_count(shape), {}, precise_};
  if (storage == Storage::constant) {
    spend(buffer.elements);
    buffer.constant = Tensor::make(type, {buffer.elements}, [](std::span<std::byte> bytes) {
      std::fill(bytes.begin(), bytes.end(), std::byte{0});
    });
  }
  program_.buffers.push_back(std::move(buffer));
  return {static_cast<int>(program_.buffers.size()) - 1, 0, shape, strides_for(shape, order)};
}

void Builder::store(const View& destination, const Value& value) {
  const Map work{spread(value, destination.shape)};
  if (program_.buffer(destination).storage == Storage::constant) {
    evaluate(work, destination, constants_of(program_));
  } else {
    emit(destination, work);
  }
}

void Builder::emit(const View& output, decltype(Step::work) work) {
  if (std::holds_alternative<Conv>(work)) convolved_.push_back(output);
  program_.steps.push_back({node_, output, std::move(work)});
}

}  // namespace framewell::graph
