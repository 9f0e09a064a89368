#include "graph/operators/symbol.hpp"

namespace framewell::graph {

Value Symbol::beside(const Symbol& other) const {
  return builder_ != nullptr ? value_ : Builder::scalar(number_, other->type);
}

Symbol Symbol::apply(Op op) const { return {*builder_, builder_->apply(op, {value_})}; }

Symbol Symbol::apply(Op op, const Symbol& other) const {
  Builder& builder = builder_ != nullptr ? *builder_ : *other.builder_;
  return {builder, builder.apply(op, {beside(other), other.beside(*this)})};
}

Symbol Symbol::choose(const Symbol& yes, const Symbol& no) const {
  return {*builder_, builder_->apply(Op::select, {value_, yes.beside(no), no.beside(yes)})};
}

Symbol Symbol::clamp(const Symbol& low, const Symbol& high) const {
  return apply(Op::maximum, low).apply(Op::minimum, high);
}

Symbol Symbol::as(DataType type) const { return {*builder_, builder_->cast(value_, type)}; }

Symbol Symbol::reshape(const Shape& shape) const {
  return {*builder_, builder_->reshape(value_, shape)};
}

Symbol Symbol::reduce(Op op, const std::vector<int>& axes) const {
  return {*builder_, builder_->reduce(op, value_, axes)};
}

Symbol Symbol::kept() const {
  if (value_.expr.plain_view() != nullptr) return *this;
  const View view =
      builder_->stored_as(value_, compute_type(value_.type), builder_->storage_order(value_));
  return {*builder_, Builder::value_of(view, value_.type)};
}

}  // namespace framewell::graph
