#include "server/pictures/query_options.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <framewell/pipeline_file.hpp>

#include "server/http/refusal.hpp"

namespace framewell::server {
namespace {

/// Two classes may have one name.
bool add_classes_named(std::string_view name, const ModelInfo& model, std::set<int>& ids) {
  bool found = false;
  for (int id = 0; id < std::ssize(model.labels); ++id) {
    if (model.labels[id] != name) continue;
    ids.insert(id);
    found = true;
  }
  return found;
}

void add_class(std::string_view word, const ModelInfo& model, std::set<int>& ids) {
  if (add_classes_named(word, model, ids)) return;
  int id = -1;
  const char* const end = word.data() + word.size();
  if (std::from_chars(word.data(), end, id).ptr != end || id < 0 ||
      id >= std::ssize(model.labels)) {
    refuse(Status::bad_request,
           "classes: the model has no class '{}'; give a name, or a number from 0 to {}", word,
           model.labels.size() - 1);
  }
  ids.insert(id);
}

void add_class_list(std::string_view list, const ModelInfo& model, std::set<int>& ids) {
  if (model.labels.empty()) {
    refuse(Status::bad_request, "classes: this model's results have no classes");
  }
  // ImageNet's names hold commas.
  if (add_classes_named(list, model, ids)) return;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    add_class(list.substr(start, end - start), model, ids);
    start = end + 1;
  }
}

}  // namespace

RequestOptions options_in_query(const std::multimap<std::string, std::string>& query,
                                const ModelInfo& model, const RequestOptions& defaults) {
  RequestOptions options = defaults;
  std::set<int> classes;
  for (const auto& [key, value] : query) {
    if (key == "classes") {
      add_class_list(value, model, classes);
      continue;
    }
    // set_option's advice would list every option but that one.
    if (key == "class") refuse(Status::bad_request, "there is no option class; use classes");
    if (query.count(key) > 1) refuse(Status::bad_request, "{} is given twice", key);
    try {
      set_option(options, key, value);
    } catch (const Error& error) {
      refuse(Status::bad_request, "{}={}: {}", key, value, error.what());
    }
  }
  if (options.priority > defaults.priority) {
    refuse(Status::bad_request, "priority={}: a client's can be at most {}", options.priority,
           defaults.priority);
  }
  if (defaults.deadline) options.deadline = std::min(options.deadline, defaults.deadline);
  if (!classes.empty()) options.classes.assign(classes.begin(), classes.end());
  return options;
}

}  // namespace framewell::server
