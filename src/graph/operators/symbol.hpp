#pragma once

#include "graph/builder.hpp"

namespace framewell::graph {

/// A value with its builder, so that a lowering reads as its formula. A bare number takes the type
/// of what it meets.
class Symbol {
 public:
  Symbol(Builder& builder, Value value) : builder_(&builder), value_(std::move(value)) {}
  Symbol(double number) : number_(number) {}

  operator const Value&() const { return value_; }
  const Value* operator->() const { return &value_; }

  Symbol apply(Op op) const;
  Symbol apply(Op op, const Symbol& other) const;
  /// Of a condition. Two bare numbers give float32.
  Symbol choose(const Symbol& yes, const Symbol& no) const;
  Symbol clamp(const Symbol& low, const Symbol& high) const;
  Symbol as(DataType type) const;
  Symbol reshape(const Shape& shape) const;
  Symbol reduce(Op op, const std::vector<int>& axes) const;
  /// Computed once and at full width, for several readers that must all see the same bits.
  Symbol kept() const;

 private:
  Value beside(const Symbol& other) const;

  Builder* builder_ = nullptr;
  Value value_;
  double number_ = 0;
};

inline Symbol operator+(const Symbol& a, const Symbol& b) { return a.apply(Op::add, b); }
inline Symbol operator-(const Symbol& a, const Symbol& b) { return a.apply(Op::subtract, b); }
inline Symbol operator*(const Symbol& a, const Symbol& b) { return a.apply(Op::multiply, b); }
inline Symbol operator/(const Symbol& a, const Symbol& b) { return a.apply(Op::divide, b); }
inline Symbol operator<(const Symbol& a, const Symbol& b) { return a.apply(Op::less, b); }
inline Symbol operator<=(const Symbol& a, const Symbol& b) { return a.apply(Op::less_or_equal, b); }
inline Symbol operator>(const Symbol& a, const Symbol& b) { return b < a; }
inline Symbol operator>=(const Symbol& a, const Symbol& b) { return b <= a; }
inline Symbol equal(const Symbol& a, const Symbol& b) { return a.apply(Op::equal, b); }

}  // namespace framewell::graph
