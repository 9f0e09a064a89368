#include <algorithm>
#include <cmath>
#include <functional>

#include "heads/head.hpp"
#include "heads/patches.hpp"
#include "heads/scores.hpp"

namespace framewell {
namespace {

using namespace heads;

/// PaddleOCR's least breadths: of a patch, of its grown rectangle, and of a line in the frame.
constexpr float thinnest_patch = 3;
constexpr float thinnest_grown = 5;
constexpr float thinnest_line = 4;

/// The pixels of the map along one axis that show the frame.
std::pair<int, int> shown_span(float offset, float size, int input) {
  return {std::clamp<int>(std::lround(offset), 0, input),
          std::clamp<int>(std::lround(offset + size), 0, input)};
}

std::optional<TextLine> line_of(const PixelMap& map, std::vector<Point> patch,
                                const TextDetectionOptions& options) {
  const TiltedRectangle core = enclose(std::move(patch));
  if (std::min(core.length, core.breadth) < thinnest_patch) return std::nullopt;
  // PaddleOCR scores and grows the rectangle with its corners cut to whole pixels.
  Quad whole = core.quad();
  constexpr float rounding_error = 1e-3F;
  for (Point& corner : whole.corners) {
    corner = {std::trunc(corner.x + rounding_error), std::trunc(corner.y + rounding_error)};
  }
  const float score = mean_inside(map, whole);
  if (!is_finite(score) || score < options.line_threshold) return std::nullopt;

  const float margin =
      options.unclip_ratio * core.length * core.breadth / (2 * (core.length + core.breadth));
  TiltedRectangle grown = enclose({whole.corners.begin(), whole.corners.end()});
  grown.length += 2 * margin;
  grown.breadth += 2 * margin;
  if (std::min(grown.length, grown.breadth) < thinnest_grown) return std::nullopt;
  return TextLine{score, grown.quad()};
}

float edge_length(const Quad& quad, int to) {
  return std::hypot(quad.corners[to].x - quad.corners[0].x, quad.corners[to].y - quad.corners[0].y);
}

/// Top to bottom, and left to right among lines that start within half a line of the highest.
void sort_for_reading(std::vector<TextLine>& lines) {
  const auto top = [](const TextLine& line) { return line.quad.corners[0].y; };
  const auto left = [](const TextLine& line) { return line.quad.corners[0].x; };
  std::ranges::stable_sort(lines, {}, top);
  for (auto first = lines.begin(); first != lines.end();) {
    const float end =
        top(*first) + std::min(edge_length(first->quad, 1), edge_length(first->quad, 3)) / 2;
    const auto next = std::ranges::upper_bound(first, lines.end(), end, {}, top);
    std::ranges::stable_sort(first, next, {}, left);
    first = next;
  }
}

}  // namespace

int shown_rows(const HeadSpec& head, const Placement& placement) {
  return shown_span(placement.offset_y, placement.frame_height * placement.scale_y,
                    head.input_height)
      .second;
}

std::vector<TextLine> find_lines(const HeadSpec& head, const float* map, const Placement& placement,
                                 const RequestOptions& options) {
  const auto [left, right] =
      shown_span(placement.offset_x, placement.frame_width * placement.scale_x, head.input_width);
  const auto [top, bottom] =
      shown_span(placement.offset_y, placement.frame_height * placement.scale_y, head.input_height);
  const PixelMap shown{map + std::int64_t{top} * head.input_width + left, right - left,
                       bottom - top, head.input_width};

  std::vector<TextLine> lines;
  for (std::vector<Point>& patch : find_patches(shown, options.text.pixel_threshold)) {
    std::optional<TextLine> line = line_of(shown, std::move(patch), options.text);
    if (!line) continue;
    for (Point& corner : line->quad.corners) {
      corner = {std::clamp((corner.x + left - placement.offset_x) / placement.scale_x, 0.0F,
                           placement.frame_width),
                std::clamp((corner.y + top - placement.offset_y) / placement.scale_y, 0.0F,
                           placement.frame_height)};
    }
    if (std::min(edge_length(line->quad, 1), edge_length(line->quad, 3)) >= thinnest_line) {
      lines.push_back(*line);
    }
  }
  if (std::ssize(lines) > options.max_detections) {
    std::ranges::stable_sort(lines, std::greater<>(), &TextLine::score);
    lines.resize(options.max_detections);
  }
  sort_for_reading(lines);
  return lines;
}

}  // namespace framewell
