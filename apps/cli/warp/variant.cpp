#include "cli/warp/variant.hpp"

#include <set>

#include "cli/io/file_names.hpp"
#include "cli/warp/picture_file.hpp"

namespace framewell::cli {
namespace {

namespace fs = std::filesystem;

fs::path with_suffix(const fs::path& name, const std::string& suffix,
                     const std::string& extension) {
  const std::string& text = name.native();
  return text.substr(0, text.size() - extension_of(name).size()) + suffix + extension;
}

fs::path labels_name(const WarpCommandOptions& options) {
  if (options.labels.empty()) return {};
  if (kind_of(options.labels_out) == FileKind::jpeg) refuse("JPEG would blur labels; use .png");
  if (!options.labels_out.empty()) return options.labels_out;
  const FileKind kind = kind_of(options.labels);
  const bool image = kind != FileKind::npy && !is_nifti(kind);
  return with_suffix(options.out, "-labels", image ? ".png" : extension_of(options.labels));
}

Json drawn_values(const TransformStep& step) {
  using namespace steps;
  if (const auto* scale = std::get_if<Scale>(&step)) return Json::array(scale->factors);
  if (const auto* move = std::get_if<Translate>(&step)) return Json::array(move->offsets);
  if (const auto* turn = std::get_if<Rotate>(&step)) return Json::array(turn->degrees);
  if (const auto* matrix = std::get_if<Matrix>(&step)) return Json::array(matrix->values);
  if (const auto* patch = std::get_if<Patch>(&step)) return Json::array(patch->corner);
  std::vector<double> values;
  if (const auto* flip = std::get_if<Flip>(&step)) values = {1.0 * flip->axis};
  if (const auto* shear = std::get_if<Shear>(&step)) {
    values = {1.0 * shear->axis, 1.0 * shear->by, shear->factor};
  }
  if (const auto* bend = std::get_if<Elastic>(&step)) values = {bend->sigma, bend->alpha};
  return Json::array(values);
}

}  // namespace

std::vector<VariantFiles> variant_files(const WarpCommandOptions& options) {
  FileSet inputs;
  inputs.add(options.input);
  inputs.add(options.labels);
  for (const TypedStep& step : options.steps) {
    if (step.name == "displace") inputs.add(step.text);
  }
  const fs::path labels = labels_name(options);
  const int count = options.count.value_or(1);
  std::set<fs::path> taken;
  std::vector<VariantFiles> files;
  for (int index = 0; index < count; ++index) {
    const std::string number =
        options.count ? fmt::format("-{:0{}}", index, std::to_string(count - 1).size()) : "";
    const auto claim = [&](const fs::path& typed) {
      if (typed.empty()) return typed;
      fs::path name = with_suffix(typed, number, extension_of(typed));
      std::error_code error;
      const fs::path place = weakly_canonical(absolute(name), error);
      if (error) refuse("cannot write {}: {}", name.string(), error.message());
      if (inputs.contains(place)) refuse("{} is an input; write to another file", name.string());
      if (exists(place) && !is_regular_file(place)) refuse("{} is not a file", name.string());
      if (!taken.insert(place).second) refuse("{} would be written twice", name.string());
      return name;
    };
    files.push_back({claim(options.out), claim(labels), claim(options.preview)});
  }
  return files;
}

Json steps_json(const Draw& drawn, const WarpCommandOptions& options) {
  std::vector<std::string> names(options.correction.lens ? 1 : 0, "lens");
  for (const TypedStep& step : options.steps) names.push_back(step.name);
  std::vector<Json> all;
  auto next = drawn.transform.steps.begin();
  for (std::size_t index = 0; index < names.size(); ++index) {
    const bool fired = drawn.fired[index];
    all.push_back(Json::object({{"step", names[index]}, {"fired", fired}}));
    if (fired) all.back().add("values", drawn_values(*next++));
  }
  return Json::array(all);
}

}  // namespace framewell::cli
