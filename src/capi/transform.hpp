#pragma once

#include <mutex>
#include <span>

#include <framewell/transform.hpp>

#include "capi/handles.hpp"

namespace framewell::capi {

class TransformObject : public Object {
 public:
  static constexpr Kind kind = Kind::transform;
  explicit TransformObject(Augmentation steps) : steps_(std::move(steps)) {}

  void add(RandomStep step);
  Augmentation steps() const;
  /// Refuses if any step is random.
  Transform fixed() const;

 private:
  mutable std::mutex mutex_;
  Augmentation steps_;
};

TransformStep step_of(std::int32_t kind, std::span<const double> numbers);

/// Of two or three sides.
Shape spatial_shape_of(const std::int64_t* sides, std::int64_t rank);

}  // namespace framewell::capi
