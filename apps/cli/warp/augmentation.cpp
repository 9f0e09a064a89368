#include "cli/warp/augmentation.hpp"

#include <algorithm>
#include <cmath>

#include "cli/io/text.hpp"
#include "cli/warp/picture_file.hpp"

namespace framewell::cli {
namespace {

std::int64_t whole_number(double value, std::string_view what) {
  if (value != std::trunc(value) || std::abs(value) > INT32_MAX) {
    refuse("{} is a whole number, not {}", what, value);
  }
  return static_cast<std::int64_t>(value);
}

int axis_at(const TypedStep& step, std::size_t index) {
  if (step.low[index] != step.high[index]) refuse("an axis cannot be a range");
  return static_cast<int>(whole_number(step.low[index], "an axis"));
}

/// One value serves every axis.
template <typename Value>
std::vector<Value> for_each_axis(const std::vector<Value>& values, const Picture& input) {
  return values.size() == 1 ? std::vector(input.sides().size(), values[0]) : values;
}

Shape typed_sides(const TypedStep& step, const Picture& input, const WarpCommandOptions& options) {
  if (!step.width_first) return for_each_axis(step.shape, input);
  if (const FileKind kind = kind_of(options.input); kind == FileKind::npy || is_nifti(kind)) {
    refuse("WxH is for images; give an array's sides in their order, with commas");
  }
  return {step.shape[1], step.shape[0]};
}

steps::Patch patch_of(const TypedStep& step, const std::vector<double>& corner,
                      const Picture& input, const WarpCommandOptions& options) {
  steps::Patch patch{typed_sides(step, input, options)};
  for (const double index : corner) patch.corner.push_back(whole_number(index, "a corner's index"));
  if (step.width_first) std::ranges::reverse(patch.corner);
  // As SciPy's output_shape.
  if (corner.empty() && std::ranges::count(options.steps, "matrix", &TypedStep::name) > 0) {
    patch.corner.resize(patch.shape.size());
  }
  return patch;
}

/// At one end of its ranges.
TransformStep step_at(const TypedStep& step, const std::vector<double>& values,
                      const Picture& input, const WarpCommandOptions& options) {
  const std::string& name = step.name;
  if (name == "scale") return steps::Scale{values};
  if (name == "translate") return steps::Translate{for_each_axis(values, input)};
  if (name == "matrix") return steps::Matrix{values};
  if (name == "size") return patch_of(step, for_each_axis(values, input), input, options);
  if (name == "resize") return steps::Resize{typed_sides(step, input, options)};
  if (name == "rotate") {
    // NIfTI's slices lie in its first two axes, where an array's lie in its last two.
    const bool slices = input.nifti && input.sides().size() == 3 && values.size() == 1;
    return steps::Rotate{slices ? std::vector<double>{0, 0, values[0]} : values};
  }
  if (name == "flip") {
    if (values.size() != 1) refuse("expected one axis; give the flag again for another");
    return steps::Flip{axis_at(step, 0)};
  }
  if (name == "shear") {
    if (values.size() != 3) refuse("expected AXIS,BY,FACTOR");
    return steps::Shear{axis_at(step, 0), axis_at(step, 1), values[2]};
  }
  if (values.size() != 2 && values.size() != 3) refuse("expected SIGMA,ALPHA");
  steps::Elastic elastic{.sigma = values[0], .alpha = values[1], .border = options.elastic_border};
  if (values.size() == 3) {
    if (step.low[2] != step.high[2]) refuse("the truncation cannot be a range");
    elastic.truncate = values[2];
  }
  return elastic;
}

steps::Displace displacement_in(const std::filesystem::path& path) {
  const Array stored = read_array(path);
  if (stored.type() == DataType::float16) refuse("save the field as float32");
  const auto field = std::make_shared<Array>(stored.converted(DataType::float32));
  return {field->input(), field};
}

steps::Undistort undistortion_of(const Picture& input, const Correction& correction) {
  const Shape sides = input.sides();
  if (sides.size() != 2) refuse("a lens is for images, not for a volume of {}", shape_text(sides));
  if (correction.width == 0) return {correction.lens.value()};
  return {scaled_lens(correction.lens.value(), {correction.height, correction.width}, sides)};
}

std::vector<double> spacing_of(const Picture& input, const WarpCommandOptions& options,
                               Console& console) {
  if (!options.spacing.empty() || !input.nifti) return for_each_axis(options.spacing, input);
  std::vector<double> spacing = input.nifti->spacing();
  if (std::ranges::count(spacing, 0) > 0) {
    console.log(LogLevel::warning, "the header lacks a voxel size, so 1 is taken; see --spacing");
    std::ranges::replace(spacing, 0, 1);
  }
  return spacing;
}

}  // namespace

Augmentation augmentation_for(const Picture& input, const WarpCommandOptions& options,
                              Console& console) {
  Augmentation augmentation{.spacing = spacing_of(input, options, console)};
  if (options.correction.lens) {
    augmentation.steps.push_back({.low = undistortion_of(input, options.correction)});
  }
  Transform lows{.spacing = augmentation.spacing};
  output_shape(lows, input.sides());
  Transform highs = lows;
  for (const TypedStep& typed : options.steps) {
    try {
      RandomStep step{.probability = typed.probability,
                      .low = typed.name == "displace" ? displacement_in(typed.text)
                                                      : step_at(typed, typed.low, input, options)};
      if (typed.high != typed.low) step.high = step_at(typed, typed.high, input, options);
      lows.steps.push_back(step.low);
      highs.steps.push_back(step.high.value_or(step.low));
      output_shape(lows, input.sides());
      output_shape(highs, input.sides());
      augmentation.steps.push_back(std::move(step));
    } catch (const Error& error) {
      fail(error.code(), "--{} '{}': {}", typed.name, typed.text, error.what());
    }
  }
  return augmentation;
}

void centre_patches(Transform& transform, Shape sides) {
  const auto turns = [](const TransformStep& step) {
    return std::holds_alternative<steps::Rotate>(step);
  };
  if (std::ranges::any_of(transform.steps, turns)) return;
  for (TransformStep& step : transform.steps) {
    if (const auto* resize = std::get_if<steps::Resize>(&step)) sides = resize->shape;
    auto* patch = std::get_if<steps::Patch>(&step);
    if (patch == nullptr) continue;
    for (std::size_t axis = patch->corner.size(); axis < sides.size(); ++axis) {
      patch->corner.push_back((sides[axis] - patch->shape.at(axis)) >> 1);
    }
    sides = patch->shape;
  }
}

std::vector<AxisGrid> grid_of(const Transform& transform, const Shape& sides) {
  std::vector<AxisGrid> grid;
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    auto& [side, first, step] = grid.emplace_back(AxisGrid{sides[axis]});
    for (const TransformStep& each : transform.steps) {
      if (const auto* patch = std::get_if<steps::Patch>(&each)) {
        const auto spare = static_cast<double>(side - patch->shape[axis]);
        first +=
            step * (patch->corner.empty() ? spare / 2 : static_cast<double>(patch->corner[axis]));
        side = patch->shape[axis];
      } else if (const auto* resize = std::get_if<steps::Resize>(&each)) {
        const double ratio = static_cast<double>(side) / static_cast<double>(resize->shape[axis]);
        first += step * (ratio - 1) / 2;
        step *= ratio;
        side = resize->shape[axis];
      }
    }
  }
  return grid;
}

}  // namespace framewell::cli
