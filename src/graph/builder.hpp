#pragma once

#include <map>
#include <string>
#include <vector>

#include <framewell/model.hpp>

#include "graph/program.hpp"
#include "graph/uses.hpp"

namespace framewell::graph {

/// One of the model's tensors during lowering. It stays an expression until something needs it in
/// memory, which is how elementwise chains fuse.
struct Value {
  DataType type = DataType::float32;  ///< As the model has it; it may be stored narrower.
  Shape shape;
  Expr expr;
  Use use;

  int rank() const { return static_cast<int>(shape.size()); }
};

/// Adds buffers and steps to a program, and folds whatever reads only constants.
class Builder {
 public:
  /// The budget is for all constants, in elements, so that a tiny file cannot ask for hours.
  Builder(Precision precision, std::int64_t folding_budget)
      : precision_(precision), folding_budget_(folding_budget) {}

  Program& program() { return program_; }
  /// Names the steps that follow, and says whether they are float32 whatever the precision.
  void enter(const std::string& node, bool precise = false) {
    node_ = node;
    precise_ = precise;
  }
  /// The type of what tensor cores read and write.
  DataType narrow_type() const;

  Value constant(const Tensor& tensor);
  Value integers(const Shape& values);
  static Value scalar(double value, DataType type);
  static Value value_of(const View& view, DataType type);

  bool is_constant(const Value& value) const;
  /// Throws ErrorCode::unsupported unless it is constant. `what` names it in that message.
  Tensor tensor(const Value& value, const std::string& what);

  /// Broadcasts the arguments.
  Value apply(Op op, const std::vector<Value>& args);
  Value cast(const Value& value, DataType type);
  /// Keeps the reduced axes, with a side of 1.
  Value reduce(Op op, const Value& value, const std::vector<int>& axes);
  /// `source` has the result's axes, and then one for each of the indices.
  Value lookup(const View& source, DataType type, const std::vector<Value>& indices);
  Value reshape(const Value& value, const Shape& shape);

  /// Where the value lies, once it has been computed if it was not yet.
  View stored(const Value& value);
  /// A new copy of it.
  View stored_as(const Value& value, DataType type, const AxisOrder& order);
  /// A [N,C,H,W] value as a convolution's input: with its channels padded by zeros.
  View for_tensor_cores(const Value& value);
  /// Declares that the channels of a view, beyond those that a value shows, are zero.
  void note_padded(const View& shown, const View& padded) { padded_.emplace_back(shown, padded); }
  Value with_padded_channels(const Value& value);
  /// The same elements, in a constant that is uploaded in the narrow type.
  View narrowed(View constant);

  DataType storage_type(const Value& value) const;
  AxisOrder storage_order(const Value& value) const;
  View allocate(DataType type, const Shape& shape, const AxisOrder& order,
                Storage storage = Storage::activation);
  void store(const View& destination, const Value& value);
  void emit(const View& output, decltype(Step::work) work);

 private:
  Expr spread(const Value& value, const Shape& shape);
  Value folded(const Value& value);
  void spend(std::int64_t elements);

  Precision precision_;
  std::int64_t folding_budget_;
  Program program_;
  std::string node_;
  bool precise_ = false;
  std::vector<View> convolved_;
  std::map<std::pair<int, DataType>, int> narrowed_;
  std::vector<std::pair<View, View>> padded_;
};

}  // namespace framewell::graph
