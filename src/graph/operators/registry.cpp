#include "graph/operators/registry.hpp"

namespace framewell::graph {

const Operators& all_operators() {
  static const Operators operators = [] {
    Operators all;
    for (const auto group :
         {convolution_operators, elementwise_operators, generator_operators, indexing_operators,
          joining_operators, normalization_operators, product_operators, reduction_operators,
          reshaping_operators, resize_operators}) {
      all.merge(group());
    }
    return all;
  }();
  return operators;
}

const Operator* find_operator(const std::string& name) {
  const auto found = all_operators().find(name);
  return found == all_operators().end() ? nullptr : &found->second;
}

}  // namespace framewell::graph
