#include <algorithm>
#include <cctype>

#include "graph/operators/registry.hpp"

namespace framewell::graph {
namespace {

/// A tensor with a different label for each axis. An ellipsis is digits, counted from its end.
struct Labelled {
  Value value;
  std::string labels;
};

bool has_label(const std::string& labels, char label) {
  return labels.find(label) != std::string::npos;
}

std::string labels_where(std::string labels, const std::string& others, bool shared) {
  std::erase_if(labels, [&](char label) { return has_label(others, label) != shared; });
  return labels;
}

/// `dots` is how many axes an ellipsis stands for.
std::string spelled_out(std::string term, std::int64_t dots) {
  const std::size_t at = term.find("...");
  if (at != std::string::npos) term.erase(at, 3);
  require(std::all_of(term.begin(), term.end(), [](unsigned char c) { return std::isalpha(c); }),
          "its equation has the term '{}'", term);
  for (int digit = 0; at != std::string::npos && digit < dots; ++digit) {
    term.insert(at, 1, static_cast<char>('0' + digit));
  }
  return term;
}

class Contraction {
 public:
  explicit Contraction(const Call& call) : call_(call) {}

  void measure(const Labelled& x) {
    require(x.labels.size() == x.value.shape.size(), "its equation does not fit {}",
            to_string(x.value.shape));
    for (std::size_t axis = 0; axis < x.labels.size(); ++axis) {
      std::int64_t& side = sides_.try_emplace(x.labels[axis], 1).first->second;
      side = broadcast_shape({side}, {x.value.shape[axis]})[0];
    }
  }

  /// A view with these axes. A repeated label is a diagonal, and an absent one is broadcast.
  Value arranged(const Labelled& x, const std::string& labels) const {
    const View given = call_.builder.stored(x.value);
    View view{given.buffer, given.offset, shape_of(labels), Shape(labels.size(), 0)};
    for (int axis = 0; axis < given.rank(); ++axis) {
      if (given.shape[axis] > 1) view.strides[labels.find(x.labels[axis])] += given.strides[axis];
    }
    return Builder::value_of(view, x.value.type);
  }

  /// With each label once, and summed over those that are not `needed`.
  Labelled narrowed(const Labelled& x, const std::string& needed) const {
    std::string unique;
    for (const char label : x.labels) unique += labels_where({label}, unique, false);
    const std::string kept = labels_where(unique, needed, true);
    std::vector<int> axes;
    for (const char label : labels_where(unique, needed, false)) axes.push_back(unique.find(label));
    Value value = arranged(x, unique);
    if (!axes.empty()) value = call_.builder.reduce(Op::add, value, axes);
    return {call_.builder.reshape(value, shape_of(kept)), kept};
  }

  Labelled product(const Labelled& a, const Labelled& b, const std::string& needed) const {
    const std::string both = labels_where(a.labels, b.labels, true);
    const std::string stack = labels_where(both, needed, true);
    const std::string depth = labels_where(both, needed, false);
    const std::string rows = labels_where(a.labels, both, false);
    const std::string columns = labels_where(b.labels, both, false);
    const std::string labels = stack + rows + columns;
    if (depth.empty() || compute_type(a.value.type) != DataType::float32) {
      const std::string all = labels + depth;
      return narrowed({call_.apply(Op::multiply, {arranged(a, all), arranged(b, all)}), all},
                      labels);
    }
    const auto matrices = [&](const Labelled& x, const std::string& down,
                              const std::string& across) {
      return call_.builder.reshape(arranged(x, stack + down + across),
                                   {count_of(stack), count_of(down), count_of(across)});
    };
    const Value sums = call_.run("MatMul", {matrices(a, rows, depth), matrices(b, depth, columns)});
    return {call_.builder.reshape(sums, shape_of(labels)), labels};
  }

 private:
  Shape shape_of(const std::string& labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(sides_.at(label));
    return shape;
  }

  std::int64_t count_of(const std::string& labels) const { return element_count(shape_of(labels)); }

  const Call& call_;
  std::map<char, std::int64_t> sides_;
};

/// Without an arrow, the ellipsis and then the labels that appear once, in order.
std::string result_labels(const std::string& equation, const std::string& all) {
  std::int64_t dots = 0;
  while (has_label(all, static_cast<char>('0' + dots))) ++dots;
  if (const auto arrow = equation.find("->"); arrow != std::string::npos) {
    std::string labels = spelled_out(equation.substr(arrow + 2), dots);
    for (const char label : labels) {
      require(has_label(all, label) && labels.find(label) == labels.rfind(label),
              "its result's label '{}' is unknown or repeated", label);
    }
    return labels;
  }
  std::string once = all;
  std::erase_if(once, [&](char c) { return c < 'A' || all.find(c) != all.rfind(c); });
  std::sort(once.begin(), once.end());
  return spelled_out("..." + once, dots);
}

Values einsum(Call& call) {
  std::string equation = call.node.get<std::string>("equation", "");
  std::erase(equation, ' ');
  std::string terms = equation.substr(0, equation.find("->")) + ',';
  require(std::count(terms.begin(), terms.end(), ',') == std::ssize(call.inputs),
          "its equation '{}' does not fit {} inputs", equation, call.inputs.size());
  if (call.inputs.size() > 16) fail(ErrorCode::unsupported, "it has more than 16 inputs");

  Contraction contraction(call);
  std::vector<Labelled> operands;
  std::string later;
  while (!terms.empty()) {
    const std::string term = terms.substr(0, terms.find(','));
    terms.erase(0, term.size() + 1);
    const Value& value = call.input(operands.size());
    operands.push_back({value, spelled_out(term, value.rank() + 3 - std::ssize(term))});
    contraction.measure(operands.back());
    later += operands.back().labels;
  }
  const std::string wanted = result_labels(equation, later);
  later += wanted;

  std::optional<Labelled> total;
  for (const Labelled& operand : operands) {
    later.erase(0, operand.labels.size());
    const Labelled next = contraction.narrowed(operand, total ? later + total->labels : later);
    total = total ? contraction.product(*total, next, later) : next;
  }
  return {contraction.arranged(*total, wanted)};
}

}  // namespace

Operators einsum_operators() { return {{"Einsum", {Role::other, einsum}}}; }

}  // namespace framewell::graph
