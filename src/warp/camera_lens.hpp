#pragma once

#include <optional>

#include <framewell/result.hpp>

#include "warp/lens_model.hpp"

namespace framewell::warp {

/// A lens model, and how far from its axis it holds. Further out a fitted polynomial turns back,
/// and would show a network everything twice.
struct CameraLens {
  float reach = 0;  ///< The square of that angle's tangent. 0 stands for no lens.
  LensTerms<float> terms{};
};

CameraLens camera_lens(const Lens& lens);

/// Moves a point of the straightened picture to where the camera recorded it. One out of reach goes
/// to the rim, and gives false.
FRAMEWELL_HOST_DEVICE bool to_recorded(const CameraLens& lens, Point& point) {
  if (lens.reach == 0) return true;
  // OpenCV counts from the first pixel's centre, and a Point from its corner.
  const float u = (point.x - 0.5F) * lens.terms.to_ray[0] + lens.terms.to_ray[1];
  const float v = (point.y - 0.5F) * lens.terms.to_ray[2] + lens.terms.to_ray[3];
  const float squared = u * u + v * v;
  const bool seen = squared <= lens.reach;
  const float shrink = seen ? 1 : std::sqrt(lens.reach / squared);
  project_ray(lens.terms, u * shrink, v * shrink, point.x, point.y);
  point = {point.x + 0.5F, point.y + 0.5F};
  return seen;
}

/// The reverse, or nothing where no point within reach was recorded.
std::optional<Point> to_straight(const CameraLens& lens, Point recorded);

}  // namespace framewell::warp
