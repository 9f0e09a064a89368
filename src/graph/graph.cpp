#include "graph/graph.hpp"

#include "core/fail.hpp"

namespace framewell::graph {

template <typename T>
const T* Node::find(const std::string& attribute) const {
  const auto entry = attributes.find(attribute);
  if (entry == attributes.end()) return nullptr;
  const T* value = std::get_if<T>(&entry->second);
  if (value == nullptr) {
    fail(ErrorCode::invalid_model, "the attribute '{}' has the wrong type", attribute);
  }
  return value;
}

template const std::int64_t* Node::find(const std::string&) const;
template const float* Node::find(const std::string&) const;
template const std::string* Node::find(const std::string&) const;
template const Shape* Node::find(const std::string&) const;
template const std::vector<float>* Node::find(const std::string&) const;
template const Tensor* Node::find(const std::string&) const;

}  // namespace framewell::graph
