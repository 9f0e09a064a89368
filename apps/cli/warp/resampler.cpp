#include "cli/warp/resampler.hpp"

#include <algorithm>
#include <utility>

#include "cli/status.hpp"
#include "cli/warp/augmentation.hpp"
#include "cli/warp/picture_file.hpp"

namespace framewell::cli {
namespace {

DataType warpable(DataType type) {
  using enum DataType;
  if (type == boolean) return uint8;
  if (type == int8) return int16;
  if (type == float64) return float32;
  return type == uint32 || type == int64 || type == uint64 ? int32 : type;
}

}  // namespace

Resampler::Resampler(Picture input, const Sampling& sampling, const std::filesystem::path& out)
    : input_(std::move(input)),
      output_type_(sampling.to_float ? DataType::float32 : input_.array.type()),
      order_(is_nifti(kind_of(out)) ? Array::Order::first_axis_fastest
                                    : Array::Order::last_axis_fastest) {
  // Interpolation commutes with the scaling, so stored values are warped as they are while the
  // header goes with them.
  double slope = input_.nifti ? input_.nifti->slope() : 1;
  double intercept = input_.nifti ? input_.nifti->intercept() : 0;
  Array& array = input_.array;
  if ((slope != 1 || intercept != 0) && (sampling.to_float || !is_nifti(kind_of(out)))) {
    output_type_ = DataType::float32;
    array = array.converted(output_type_, std::exchange(slope, 1), std::exchange(intercept, 0));
  }
  if (sampling.to_float && input_.nifti) input_.nifti->make_float();
  if (warpable(array.type()) != array.type()) {
    const DataType type = sampling.to_float ? DataType::float32 : warpable(array.type());
    if (!array.fits(type)) {
      refuse("{} is warped as {}, which cannot hold all of these values{}", to_string(array.type()),
             to_string(type), is_float(type) ? "" : "; add --float");
    }
    array = array.converted(type);
  }

  const ValueRange kept = range_of(output_type_);
  const ValueRange warped = range_of(warpable(output_type_));
  const double wanted = (sampling.fill.value_or(0) - intercept) / slope;
  const double fill =
      std::clamp(wanted, std::max(kept.least, warped.least), std::min(kept.most, warped.most));
  if (sampling.fill && fill != wanted) {
    refuse("a fill of {} is outside what this {} can hold", *sampling.fill,
           to_string(output_type_));
  }
  options_ = {sampling.interpolation, sampling.border, fill, input_.channels};
}

Picture Resampler::warp(const Warper& warper, const Transform& transform) const {
  Picture result = input_;
  const Shape shape = input_.shape_with(output_shape(transform, input_.sides()));
  if (result.nifti) result.nifti->regrid(grid_of(transform, input_.sides()));
  const Array warped(warpable(output_type_), shape, order_);
  warper.warp(transform, input_.array.input(), warped.output(), options_);
  result.array = warped.converted(output_type_);
  return result;
}

}  // namespace framewell::cli
