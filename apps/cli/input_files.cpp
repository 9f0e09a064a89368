#include "cli/input_files.hpp"

#include <algorithm>

#include <framewell/video.hpp>

#include "cli/io/npy.hpp"
#include "cli/model_inputs.hpp"
#include "cli/status.hpp"

namespace framewell::cli {
namespace {

// A name and a path may both hold '=', so the model's own names decide where the one ends.
std::pair<std::string, std::string> name_and_file(const std::string& typed, const ModelInfo& info) {
  auto sign = typed.find('=');
  bool known = false;
  for (const TensorInfo& input : info.inputs) {
    if (!typed.starts_with(input.name + '=')) continue;
    sign = std::max(sign, input.name.size());
    known = true;
  }
  std::error_code ignored;
  if (sign == std::string::npos || (!known && std::filesystem::exists(typed, ignored))) {
    return {"", typed};
  }
  return {typed.substr(0, sign), typed.substr(sign + 1)};
}

}  // namespace

InputFiles input_files(const std::vector<std::string>& typed, const ModelInfo& info) {
  InputFiles files;
  for (const std::string& each : typed) {
    // Once split at a '=', a URL that was typed here by mistake could not be recognised.
    const auto [name, file] = name_and_file(without_passwords(each), info);
    const TensorInfo& input = input_named(info, name, "--input");
    if (!files.emplace(input.name, file).second) refuse("--input: '{}' is given twice", input.name);
  }
  return files;
}

NamedTensors read_inputs(const InputFiles& files, const ModelInfo& info) {
  NamedTensors inputs;
  for (const auto& [name, path] : files) {
    const TensorInfo& input = input_named(info, name, "--input");
    const Tensor& tensor = inputs[name] = read_npy(path);
    if (tensor.type() != input.type) {
      refuse("the input '{0}' must be {1}, but {2} holds {3}; convert it with astype('{1}')", name,
             to_string(input.type), path.string(), to_string(tensor.type()));
    }
  }
  return inputs;
}

}  // namespace framewell::cli
