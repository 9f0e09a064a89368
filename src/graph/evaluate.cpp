#include "graph/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::graph {
namespace {

/// Both members are kept, as neither holds all values of the other.
struct Number {
  double real = 0;
  std::int64_t whole = 0;
  bool floating = false;
};

Number from_real(double value, DataType type);

Number from_whole(std::int64_t value, DataType type) {
  if (is_float(type)) return from_real(static_cast<double>(value), type);
  alignas(8) std::array<std::byte, 8> stored{};
  store_element(type, stored.data(), 0, value);
  const auto wrapped = load_element<std::int64_t>(type, stored.data(), 0);
  return {static_cast<double>(wrapped), wrapped, false};
}

Number from_real(double value, DataType type) {
  if (type == DataType::boolean) return from_whole(value != 0 ? 1 : 0, type);
  if (!is_float(type)) {
    return from_whole(load_element<std::int64_t>(DataType::float64, &value, 0), type);
  }
  // Shape arithmetic floors what it computes in float32, so it has to round as float32 does.
  return {type == DataType::float32 ? static_cast<float>(value) : value, 0, true};
}

double real_result(Op op, double a, double b) {
  // clang-format off
  switch (op) {
    case Op::cast: return a;
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::round: return std::nearbyint(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::asinh: return std::asinh(a);
    case Op::acosh: return std::acosh(a);
    case Op::atanh: return std::atanh(a);
    case Op::expm1: return std::expm1(a);
    case Op::tanh: return std::tanh(a);
    case Op::erf: return std::erf(a);
    case Op::sigmoid: return 1 / (1 + std::exp(-a));
    case Op::silu: return a / (1 + std::exp(-a));
    case Op::softplus: return a > 20 ? a : std::log1p(std::exp(a));
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::remainder: return std::fmod(a, b);
    case Op::power: return std::pow(a, b);
    case Op::minimum: return std::isnan(a) || a < b ? a : b;
    case Op::maximum: return std::isnan(a) || a > b ? a : b;
    case Op::equal: return a == b ? 1 : 0;
    case Op::less: return a < b ? 1 : 0;
    case Op::less_or_equal: return a <= b ? 1 : 0;
    default: fail(ErrorCode::internal, "operation {} cannot be folded", static_cast<int>(op));
  }
  // clang-format on
}

std::optional<std::int64_t> whole_result(Op op, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);  // Unsigned, so that overflow wraps.
  const auto y = static_cast<std::uint64_t>(b);
  // clang-format off
  switch (op) {
    case Op::cast: return a;
    case Op::negate: return 0 - x;
    case Op::abs: return a < 0 ? 0 - x : x;
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return b == 0 ? 0 : b == -1 ? static_cast<std::int64_t>(0 - x) : a / b;
    case Op::remainder: return b == 0 || b == -1 ? 0 : a % b;
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    case Op::equal: return a == b;
    case Op::less: return a < b;
    case Op::less_or_equal: return a <= b;
    default: return std::nullopt;
  }
  // clang-format on
}

Number compute(Op op, DataType type, const Number& a, const Number& b) {
  if (!a.floating && !b.floating) {
    if (const auto whole = whole_result(op, a.whole, b.whole)) return from_whole(*whole, type);
  }
  return from_real(real_result(op, a.real, b.real), type);
}

std::int64_t offset_at(const View& view, const Shape& position) {
  std::int64_t offset = view.offset;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    offset += position[axis] * view.strides[axis];
  }
  return offset;
}

Number read(const HostArray& array, std::int64_t offset, DataType type) {
  return is_float(array.type)
             ? from_real(load_element<double>(array.type, array.data, offset), type)
             : from_whole(load_element<std::int64_t>(array.type, array.data, offset), type);
}

void write(const HostArray& array, std::int64_t offset, const Number& value) {
  if (value.floating) {
    store_element(array.type, array.data, offset, value.real);
  } else {
    store_element(array.type, array.data, offset, value.whole);
  }
}

Number value_at(const Term& term, const Shape& position, const std::vector<Number>& values,
                const HostArray& array) {
  if (term.op == Op::literal) {
    return is_float(term.type) ? from_real(term.number, term.type)
                               : from_whole(term.integer, term.type);
  }
  if (term.reads()) {
    std::int64_t offset = offset_at(term.view, position);
    for (std::size_t i = 0; i < term.args.size(); ++i) {
      const std::int64_t side = term.view.shape[position.size() + i];
      const std::int64_t index = values[term.args[i]].whole;
      offset += std::clamp<std::int64_t>(index < 0 ? index + side : index, 0, side - 1) *
                term.view.strides[position.size() + i];
    }
    return read(array, offset, term.type);
  }
  if (term.op == Op::select) return values[term.args[values[term.args[0]].whole != 0 ? 1 : 2]];
  return compute(term.op, term.type, values[term.args.front()], values[term.args.back()]);
}

template <typename Visit>
void for_each_value(const Expr& expr, const Shape& shape, const HostMemory& memory, Visit visit) {
  std::vector<HostArray> arrays;
  arrays.reserve(expr.terms.size());
  for (const Term& term : expr.terms) {
    arrays.push_back(term.reads() ? memory(term.view.buffer) : HostArray{});
  }
  std::vector<Number> values(expr.terms.size());
  Shape position(shape.size(), 0);
  for (std::int64_t left = element_count(shape); left > 0; --left) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = value_at(expr.terms[i], position, values, arrays[i]);
    }
    visit(position, values.back());
    for (std::size_t axis = shape.size(); axis-- > 0 && ++position[axis] == shape[axis];) {
      position[axis] = 0;
    }
  }
}

}  // namespace

void evaluate(const Map& map, const View& output, const HostMemory& memory) {
  const HostArray array = memory(output.buffer);
  for_each_value(map.expr, output.shape, memory, [&](const Shape& position, const Number& value) {
    write(array, offset_at(output, position), value);
  });
}

void evaluate(const Reduce& reduce, const View& output, const HostMemory& memory) {
  const HostArray array = memory(output.buffer);
  const DataType type = reduce.expr.result().type;
  const View spread = broadcast(output, reduce.shape);
  for_each_value(reduce.expr, reduce.shape, memory, [&](const Shape& position, Number value) {
    const std::int64_t offset = offset_at(spread, position);
    for (int axis = 0; axis < output.rank(); ++axis) {
      if (position[axis] < output.shape[axis]) continue;
      value = compute(reduce.op, type, read(array, offset, type), value);
      break;
    }
    write(array, offset, value);
  });
}

}  // namespace framewell::graph
