#include "engine/identity.hpp"

#include <fmt/core.h>

#include <climits>

#include "core/os.hpp"
#include "core/shape.hpp"
#include "engine/model.hpp"
#include "graph/fingerprint.hpp"

namespace framewell {
namespace {

std::string key_of(const std::string& text) { return fingerprint(std::as_bytes(std::span(text))); }

template <typename T>
std::string key_of(const std::optional<T>& value) {
  return value ? fingerprint(std::as_bytes(std::span(&*value, 1))) : "-";
}

/// A pipe can be read only once, and the load will say what is wrong with any other file.
std::string key_of_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored) || file_size(path, ignored) > INT_MAX) {
    return key_of(path.string());
  }
  return key_of(os::read_file(path, INT_MAX, ErrorCode::invalid_argument));
}

}  // namespace

std::string identity_of(const graph::Import& model, const ModelOptions& options) {
  // Taken apart, so that an option that is added and forgotten here does not compile.
  const auto& [name, backend, provider, max_batch, max_queue, precision, cuda_graphs, cache, head,
               labels, input, shapes, ranges, shape_cache_bytes, on_warmup] = options;
  const auto& [width, height, resize, order, scale, mean, deviation, padding] = input;

  std::string key = fmt::format("{} {} {} {} {} {} ", max_batch, max_queue, to_string(precision),
                                cuda_graphs, cache, shape_cache_bytes);
  key += key_of(name_of(model.graph.path, options)) + key_of(backend) + key_of(provider) +
         key_of(head);
  key += key_of(width) + key_of(height) + key_of(resize) + key_of(order) + key_of(scale);
  key += key_of(mean) + key_of(deviation) + key_of(padding) + key_of_file(labels);
  for (const auto& [tensor, shape] : shapes) key += key_of(tensor) + to_string(shape);
  for (const auto& [tensor, range] : ranges) {
    key += key_of(tensor) + to_string(range.least) + to_string(range.most);
  }
  return key_of(key + model.fingerprint);
}

}  // namespace framewell
