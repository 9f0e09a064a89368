#include "graph/operators/registry.hpp"

namespace framewell::graph {

const Operators& all_operators() {
  static const Operators operators = [] {
    Operators all;
    for (const auto group :
         {branching_operators, conversion_operators, convolution_operators, einsum_operators,
          elementwise_operators, generator_operators, indexing_operators, joining_operators,
          normalization_operators, pooling_operators, product_operators, recurrent_operators,
          reduction_operators, reshaping_operators, resize_operators, sampling_operators,
          scattering_operators, shuffling_operators, statistic_operators}) {
      all.merge(group());
    }
    return all;
  }();
  return operators;
}

Operators with_role(Role role, const std::map<std::string, Formula>& formulas) {
  Operators operators;
  for (const auto& entry : formulas) {
    const Formula& formula = entry.second;
    operators[entry.first] = {role, [formula](Call& call) { return Values{formula(call)}; }};
  }
  return operators;
}

const Operator* find_operator(const std::string& name) {
  const auto found = all_operators().find(name);
  return found == all_operators().end() ? nullptr : &found->second;
}

}  // namespace framewell::graph
