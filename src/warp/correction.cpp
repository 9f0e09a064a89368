#include "warp/correction.hpp"

#include <algorithm>
#include <cmath>

#include <framewell/limits.hpp>
#include <framewell/transform.hpp>

#include "core/fail.hpp"
#include "warp/outline.hpp"

namespace framewell {
namespace {

/// A frame's pixels for each that was measured.
struct Enlargement {
  double x = 1;
  double y = 1;
};

/// To within two pixels of the smaller, since scaled video rounds its sides to even numbers.
bool same_shape(PixelSize a, PixelSize b) {
  if (a.width > b.width) std::swap(a, b);
  const double mismatch = std::abs(1.0 * a.width * b.height - 1.0 * a.height * b.width);
  return mismatch <= 2.0 * std::min(b.width, b.height);
}

Enlargement enlargement_of(PixelSize measured, PixelSize shown) {
  if (measured.width < 1 || measured.height < 1) {
    fail(ErrorCode::invalid_argument,
         "a correction needs the size of the frames that it was calibrated on, not {}x{}",
         measured.width, measured.height);
  }
  if (!same_shape(shown, measured)) {
    fail(ErrorCode::invalid_argument,
         "the correction was calibrated on frames of {}x{}, and this one of {}x{} has another "
         "shape; calibrate {}",
         measured.width, measured.height, shown.width, shown.height,
         same_shape({shown.height, shown.width}, measured)
             ? "on frames that are turned as a viewer shows them"
             : "in this mode of the camera, which may crop or squeeze");
  }
  return {1.0 * shown.width / measured.width, 1.0 * shown.height / measured.height};
}

Lens enlarged(Lens lens, Enlargement by) {
  warp::check_lens(lens);
  if (lens.fx < 2 || lens.fy < 2) {
    fail(ErrorCode::invalid_argument, "a lens has fx {} and fy {}; give them in pixels", lens.fx,
         lens.fy);
  }
  lens.fx *= by.x;
  lens.fy *= by.y;
  lens.cx = (lens.cx + 0.5) * by.x - 0.5;
  lens.cy = (lens.cy + 0.5) * by.y - 0.5;
  return lens;
}

warp::CameraLens usable_lens(const Lens& lens) {
  const warp::CameraLens camera = warp::camera_lens(lens);
  if (!std::ranges::all_of(camera.terms.to_pixel,
                           [](float term) { return std::abs(term) < 1e7; }) ||
      lens.zoom < 0.01 || lens.zoom > 100) {
    fail(ErrorCode::invalid_argument,
         "a lens has fx {}, fy {} and its axis at ({},{}), with a zoom of {}; the limits are ten "
         "million pixels, and 0.01 to 100",
         lens.fx, lens.fy, lens.cx, lens.cy, lens.zoom);
  }
  if (!(camera.reach > 0.01F)) {
    fail(ErrorCode::invalid_argument,
         "a lens's coefficients fold its picture over within 6 degrees of its axis; give them in "
         "OpenCV's order and units");
  }
  return camera;
}

bool is_usable(const Quad& quad) {
  constexpr float far = 8 * limits::frame_side;
  return is_convex(quad) && std::ranges::all_of(quad.corners, [](Point point) {
           return std::abs(point.x) <= far && std::abs(point.y) <= far;
         });
}

/// Undoes what WayBack does, so that a line of text is read as straight and tight as it was found.
/// A part that the lens cannot straighten is taken as it is.
Region straightened_part(const Quad& part, const warp::CameraLens& lens) {
  warp::Outline outline(part);
  for (Point& point : outline.points) {
    const std::optional<Point> straight = to_straight(lens, point);
    if (!straight) return part;
    point = *straight;
  }
  const Quad quad = outline.quad_within();
  const auto runs_as_before = [&](int edge) {
    const Point& from = outline.points[edge * warp::Outline::edge_points];
    const Point& to = outline.points[(edge + 1) * warp::Outline::edge_points];
    const Point& start = quad.corners[edge];
    const Point& end = quad.corners[edge + 1];
    return (to.x - from.x) * (end.x - start.x) + (to.y - from.y) * (end.y - start.y) > 0;
  };
  if (!is_usable(quad) || !runs_as_before(0) || !runs_as_before(1)) return part;
  Region region(quad);
  region.lens = lens;
  return region;
}

Quad straightened_corners(Quad quad, const warp::CameraLens& lens) {
  for (Point& corner : quad.corners) {
    const std::optional<Point> straight = to_straight(lens, corner);
    if (!straight) {
      fail(ErrorCode::invalid_argument,
           "the perspective's corner ({},{}) lies beyond what the lens's coefficients describe",
           corner.x, corner.y);
    }
    corner = *straight;
  }
  if (!is_usable(quad)) {
    fail(ErrorCode::invalid_argument, "the perspective is not convex once the lens is undone");
  }
  return quad;
}

/// It loses no detail, unless it would pass the largest frame.
PixelSize with_aspect(PixelSize size, double aspect) {
  const double height = std::min(std::max<double>(size.height, size.width / aspect),
                                 limits::frame_side / std::max(aspect, 1.0));
  return {std::max<int>(1, std::lround(height * aspect)), std::max<int>(1, std::lround(height))};
}

}  // namespace

Lens scaled_lens(const Lens& lens, const Shape& calibrated, const Shape& picture) {
  const auto pixels = [](const Shape& shape) {
    if (shape.size() != 2 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > INT32_MAX) {
      fail(ErrorCode::invalid_argument, "a lens is scaled between two heights and widths");
    }
    return PixelSize{static_cast<int>(shape[1]), static_cast<int>(shape[0])};
  };
  return enlarged(lens, enlargement_of(pixels(calibrated), pixels(picture)));
}

Region corrected_region(const Frame& frame, const Correction& correction,
                        const std::optional<Quad>& part) {
  if (!(correction.aspect == 0 || (correction.aspect >= 0.01 && correction.aspect <= 100))) {
    fail(ErrorCode::invalid_argument, "a correction's aspect is {}; use a value from 0.01 to 100",
         correction.aspect);
  }
  if (correction.aspect != 0 && !correction.perspective) {
    fail(ErrorCode::invalid_argument, "a correction has an aspect, but no perspective to take it");
  }
  if (correction.empty()) return part ? Region(*part) : Region();
  const PixelSize measured{correction.width, correction.height};
  const Enlargement by = measured == PixelSize{} && !correction.lens
                             ? Enlargement()
                             : enlargement_of(measured, {frame.width(), frame.height()});
  const warp::CameraLens lens =
      correction.lens ? usable_lens(enlarged(*correction.lens, by)) : warp::CameraLens();
  if (part) return correction.lens ? straightened_part(*part, lens) : Region(*part);

  Quad quad =
      quad_of({0, 0, static_cast<float>(frame.width()), static_cast<float>(frame.height())});
  if (correction.perspective) {
    quad = *correction.perspective;
    for (Point& corner : quad.corners) {
      corner = {static_cast<float>(corner.x * by.x), static_cast<float>(corner.y * by.y)};
    }
    check_region(frame, quad, "perspective");
    if (correction.lens) quad = straightened_corners(quad, lens);
  }
  Region region(quad);
  if (correction.aspect != 0) region.size = with_aspect(region.size, correction.aspect);
  region.lens = lens;
  region.padded = true;
  return region;
}

}  // namespace framewell
