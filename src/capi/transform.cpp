#include "capi/transform.hpp"

#include "capi/runtime.hpp"
#include "capi/views.hpp"

namespace framewell::capi {

void TransformObject::add(RandomStep step) {
  const std::lock_guard lock(mutex_);
  steps_.steps.push_back(std::move(step));
}

Augmentation TransformObject::steps() const {
  const std::lock_guard lock(mutex_);
  return steps_;
}

Transform TransformObject::fixed() const {
  const std::lock_guard lock(mutex_);
  Transform transform{.spacing = steps_.spacing};
  for (const RandomStep& step : steps_.steps) {
    if (step.high) {
      refuse(FW_INVALID_ARGUMENT, "the transform has a random step; use fw_transform_draw on it");
    }
    transform.steps.push_back(step.low);
  }
  return transform;
}

Shape spatial_shape_of(const std::int64_t* sides, std::int64_t rank) {
  if (rank != 2 && rank != 3)
    refuse(FW_INVALID_ARGUMENT, "the rank is {}, and must be 2 or 3", rank);
  required(sides, "input");
  return {sides, sides + rank};
}

}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_transform_open(fw_runtime runtime, const double* spacing, int64_t count,
                            fw_transform* transform, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(transform, "transform");
    const Use<RuntimeObject> owner(runtime);
    if (count > 3) refuse(FW_INVALID_ARGUMENT, "spacing has {} sizes, for at most 3 axes", count);
    const auto sizes = array_of(spacing, count, "spacing");
    made = adopt(owner, std::make_unique<TransformObject>(
                            Augmentation{.spacing = {sizes.begin(), sizes.end()}}));
  });
}

fw_status fw_transform_add(fw_transform transform, int32_t step, const double* numbers,
                           int64_t count, fw_error* error) {
  return guarded(error, [&] {
    Use<TransformObject>(transform)->add(
        {.low = step_of(step, array_of(numbers, count, "numbers"))});
  });
}

fw_status fw_transform_add_field(fw_transform transform, fw_tensor field, fw_error* error) {
  return guarded(error, [&] {
    const Use<TransformObject> held(transform);
    const Tensor tensor = Use<TensorObject>(field)->value.second;
    held->add({.low = steps::Displace{tensor.view(), tensor.owner()}});
  });
}

fw_status fw_transform_add_random(fw_transform transform, int32_t step, const double* low,
                                  const double* high, int64_t count, double probability,
                                  fw_error* error) {
  return guarded(error, [&] {
    Use<TransformObject>(transform)->add({.probability = probability,
                                          .low = step_of(step, array_of(low, count, "low")),
                                          .high = step_of(step, array_of(high, count, "high"))});
  });
}

fw_status fw_transform_draw(fw_transform transform, uint64_t seed, uint64_t item,
                            fw_transform* drawn, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(drawn, "drawn");
    const Use<TransformObject> held(transform);
    const Transform chosen = draw(held->steps(), seed, item).transform;
    Augmentation fixed{.spacing = chosen.spacing};
    for (const TransformStep& step : chosen.steps) fixed.steps.push_back({.low = step});
    made = adopt(held, std::make_unique<TransformObject>(std::move(fixed)));
  });
}

fw_status fw_transform_shape(fw_transform transform, const int64_t* input, int64_t rank,
                             int64_t* output, fw_error* error) {
  return guarded(error, [&] {
    const Transform fixed = Use<TransformObject>(transform)->fixed();
    std::ranges::copy(output_shape(fixed, spatial_shape_of(input, rank)),
                      required(output, "output"));
  });
}
