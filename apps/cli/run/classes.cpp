#include "cli/run/classes.hpp"

#include <algorithm>
#include <charconv>

#include "cli/io/text.hpp"
#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {

void choose_classes(std::string_view flag, const std::vector<std::string>& lists,
                    const ModelInfo& model, StageSpec& stage) {
  if (!model.head || !model.input) refuse("{}", model.why_no_frames);
  const std::vector<std::string>& labels = model.labels;
  if (labels.empty()) refuse("{}: this model's results have no classes", flag);
  const auto is_label = [&](std::string_view name) {
    return std::find(labels.begin(), labels.end(), name) != labels.end();
  };
  for (const std::string& typed : lists) {
    // A URL typed here by mistake could not be recognised once it is split.
    const std::string list = redacted(typed);
    // ImageNet's names hold commas.
    for (const std::string_view name : split(list, is_label(list) ? "" : ",")) {
      int number = -1;
      const bool whole = std::from_chars(name.begin(), name.end(), number).ptr == name.end();
      if (is_label(name)) {
        stage.classes.emplace_back(name);
      } else if (whole && number >= 0 && number < std::ssize(labels)) {
        stage.request.classes.push_back(number);
      } else {
        refuse(
            "{}: the model has no class '{}'; give a number from 0 to {}, or a name that "
            "`framewell inspect` lists",
            flag, name, labels.size() - 1);
      }
    }
  }
}

}  // namespace framewell::cli
