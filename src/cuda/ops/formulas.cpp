#include "cuda/ops/formulas.hpp"

#include <array>
#include <bit>

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell::cuda {
namespace {

using graph::Op;

std::string_view pattern(Op op, bool floating) {
  // clang-format off
  switch (op) {
    case Op::cast: return "{0}";
    case Op::negate: return "-{0}";
    case Op::abs: return floating ? "fabs({0})" : "{0} > 0 ? {0} : -{0}";
    case Op::floor: return "floor(real({0}))";
    case Op::ceil: return "ceil(real({0}))";
    case Op::round: return "rint(real({0}))";
    case Op::sqrt: return "sqrt(real({0}))";
    case Op::exp: return "exp(real({0}))";
    case Op::log: return "log(real({0}))";
    case Op::sin: return "sin(real({0}))";
    case Op::cos: return "cos(real({0}))";
    case Op::tan: return "tan(real({0}))";
    case Op::asin: return "asin(real({0}))";
    case Op::acos: return "acos(real({0}))";
    case Op::atan: return "atan(real({0}))";
    case Op::sinh: return "sinh(real({0}))";
    case Op::cosh: return "cosh(real({0}))";
    case Op::asinh: return "asinh(real({0}))";
    case Op::acosh: return "acosh(real({0}))";
    case Op::atanh: return "atanh(real({0}))";
    case Op::expm1: return "expm1(real({0}))";
    case Op::tanh: return "tanh(real({0}))";
    case Op::erf: return "erf(real({0}))";
    case Op::sigmoid: return "sigmoid(real({0}))";
    case Op::silu: return "{0} * sigmoid(real({0}))";
    case Op::softplus: return "softplus(real({0}))";
    case Op::add: return "{0} + {1}";
    case Op::subtract: return "{0} - {1}";
    case Op::multiply: return "{0} * {1}";
    case Op::divide: return floating ? "{0} / {1}" : "{1} == 0 ? 0 : {0} / {1}";
    case Op::remainder: return floating ? "fmod({0}, {1})" : "{1} == 0 ? 0 : {0} % {1}";
    case Op::power: return "{1} == 2 ? {0} * {0} : pow({0}, {1})";
    case Op::minimum: return "least({0}, {1})";
    case Op::maximum: return "most({0}, {1})";
    case Op::equal: return "{0} == {1}";
    case Op::less: return "{0} < {1}";
    case Op::less_or_equal: return "{0} <= {1}";
    case Op::select: return "{0} ? {1} : {2}";
    default: fail(ErrorCode::internal, "operation {} has no formula", static_cast<int>(op));
  }
  // clang-format on
}

/// By its bits, which is exact and covers infinities.
std::string literal(const graph::Term& term) {
  if (term.type == DataType::float32) {
    return fmt::format("__uint_as_float({:#x}u)",
                       std::bit_cast<std::uint32_t>(static_cast<float>(term.number)));
  }
  if (term.type == DataType::float64) {
    return fmt::format("__longlong_as_double({:#x}ull)", std::bit_cast<std::uint64_t>(term.number));
  }
  return fmt::format("{:#x}ull", static_cast<std::uint64_t>(term.integer));
}

}  // namespace

std::string_view type_name(DataType type) {
  constexpr std::array<std::string_view, 12> names{"float",  "Half",     "double", "Int8",
                                                   "short",  "int",      "Int64",  "Uint8",
                                                   "Uint16", "unsigned", "Uint64", "bool"};
  return names.at(static_cast<std::size_t>(type));
}

std::string formula(const graph::Term& term, const std::vector<std::string>& args) {
  std::vector<std::string> all = args;
  all.resize(3);
  const std::string value = term.op == Op::literal
                                ? literal(term)
                                : fmt::format(fmt::runtime(pattern(term.op, is_float(term.type))),
                                              all[0], all[1], all[2]);
  return fmt::format("{}({})", type_name(term.type), value);
}

}  // namespace framewell::cuda
