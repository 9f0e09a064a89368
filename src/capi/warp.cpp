#include <framewell/warp.hpp>

#include "capi/runtime.hpp"
#include "capi/transform.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

using WarperObject = Held<Kind::warper, Warper>;

WarpOptions warp_options_of(const fw_warp_options& options) {
  // In C the default comes first.
  const std::int32_t order = options.interpolation;
  return {.interpolation = order == FW_WARP_LINEAR ? Interpolation::linear
                           : order == FW_WARP_NEAREST
                               ? Interpolation::nearest
                               : enum_of<Interpolation>(order, "interpolation"),
          .border = enum_of<BorderMode>(options.border, "border mode"),
          .fill = options.fill,
          .channels = enum_of<ChannelAxis>(options.channels, "channel axis")};
}

OutputTensor output_tensor_of(const fw_tensor_info* info, void* data, std::int64_t bytes) {
  const TensorView view = tensor_view_of(struct_of(info, "output_info"), data, bytes, "output");
  return {view.type, view.shape, const_cast<void*>(view.data), view.strides, view.location};
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_warper_open(fw_runtime runtime, const fw_warper_options* options, fw_warper* warper,
                         fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(warper, "warper");
    const Use<RuntimeObject> owner(runtime);
    const fw_warper_options given = options_of(options);
    check_reserved(given.reserved);
    made = adopt(owner,
                 std::make_unique<WarperObject>(Warper(owner->value, {.threads = given.threads})));
  });
}

fw_status fw_warp(fw_warper warper, const fw_transform* transforms, int64_t count,
                  const fw_warp_options* options, const fw_tensor_info* input_info,
                  const void* input, int64_t input_bytes, const fw_tensor_info* output_info,
                  void* output, int64_t output_bytes, fw_error* error) {
  return guarded(error, [&] {
    const Use<WarperObject> held(warper);
    const fw_warp_options chosen = options_of(options);
    std::vector<Transform> fixed;
    for (const fw_transform transform : array_of(transforms, count, "transforms")) {
      fixed.push_back(Use<TransformObject>(transform)->fixed());
    }
    const TensorView from =
        tensor_view_of(struct_of(input_info, "input_info"), input, input_bytes, "input");
    const OutputTensor to = output_tensor_of(output_info, output, output_bytes);
    if (chosen.batch != 0) return held->value.warp_batch(fixed, from, to, warp_options_of(chosen));
    if (count != 1) refuse(FW_INVALID_ARGUMENT, "{} transforms need the option `batch`", count);
    held->value.warp(fixed[0], from, to, warp_options_of(chosen));
  });
}

fw_status fw_warp_coordinates(fw_warper warper, fw_transform transform,
                              const fw_coordinate_options* options, const int64_t* input,
                              int64_t rank, const fw_tensor_info* output_info, void* output,
                              int64_t output_bytes, fw_error* error) {
  return guarded(error, [&] {
    const Use<WarperObject> held(warper);
    const fw_coordinate_options given = options_of(options);
    check_reserved(given.reserved);
    const Transform fixed = Use<TransformObject>(transform)->fixed();
    held->value.coordinates(fixed, spatial_shape_of(input, rank),
                            output_tensor_of(output_info, output, output_bytes),
                            {.centered = given.centered != 0});
  });
}
