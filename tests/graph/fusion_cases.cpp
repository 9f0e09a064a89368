#include "graph/fusion_cases.hpp"

#include "core/elements.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

/// Writes models in fewer words.
struct Sketch {
  using Name = std::string;
  ModelBuilder& m;

  void show(const Name& value, DataType type = DataType::float32) const {
    m.output("out" + std::to_string(m.graph().outputs.size()), value, {}, type);
  }
  Name with(const std::string& op, const Name& x, float number) const {
    return m.node(op, {x, m.scalar(number)});
  }
  Name cast(const Name& x, std::int64_t onnx_type) const {
    return m.node("Cast", {x}, {{"to", onnx_type}});
  }
  /// Shows the places as float32, since an error is measured on them.
  void top(const Name& x, std::int64_t k, std::int64_t axis, std::int64_t largest = 1) const {
    const auto both =
        m.node("TopK", {x, m.integers({k})}, {{"axis", axis}, {"largest", largest}}, 2);
    show(cast(both[0], 1));
    show(cast(both[1], 1));
  }
};

void top_k(ModelBuilder& m) {
  const Sketch s{m};
  const std::string x = m.input("x", {2, 37, 5});
  s.top(x, 7, 1);
  s.top(x, 5, -1, 0);
  s.top(x, 1, 0);
  s.top(m.weights({3, 9}), 4, 1);
  const std::string tied = m.node("Round", {s.with("Mul", x, 3)});
  s.top(tied, 20, 1);
  s.top(s.cast(tied, 7), 37, 1, 0);
  s.top(s.cast(tied, 11), 3, 1);
}

void long_top_k(ModelBuilder& m) {
  const Sketch s{m};
  const std::string x = m.input("x", {1, 8400});
  s.top(x, 300, 1);
  s.top(m.node("Round", {s.with("Mul", x, 40)}), 2500, 1);
}

}  // namespace

const std::vector<Case>& fusion_cases() {
  static const std::vector<Case> cases{{"top_k", top_k}, {"long_top_k", long_top_k}};
  return cases;
}

}  // namespace framewell::test
