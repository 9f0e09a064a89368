#include <algorithm>
#include <utility>

#include "heads/head.hpp"

namespace framewell {
namespace {

Text spell(const std::vector<ClassScore>& characters, const std::vector<std::string>& dictionary) {
  Text text;
  for (const ClassScore& character : characters) {
    text.utf8 += dictionary.at(character.class_id);
    text.score += character.score;
  }
  if (!characters.empty()) text.score /= static_cast<float>(characters.size());
  return text;
}

Box bounds_of(const Quad& quad) {
  const auto& [a, b, c, d] = quad.corners;
  return {std::min({a.x, b.x, c.x, d.x}), std::min({a.y, b.y, c.y, d.y}),
          std::max({a.x, b.x, c.x, d.x}), std::max({a.y, b.y, c.y, d.y})};
}

}  // namespace

void finish_result(const HeadSpec& head, const std::vector<std::string>& labels, const Frame& frame,
                   const Region& region, Result& result) {
  if (head.kind == Head::ctc) result.text = spell(std::exchange(result.classes, {}), labels);
  if (!region) return;

  const warp::Perspective perspective = warp::perspective_of(*region);
  const auto in_frame = [&](Quad quad) {
    for (Point& corner : quad.corners) {
      const Point at = project(perspective, corner.x, corner.y);
      corner = {std::clamp<float>(at.x, 0, frame.width()),
                std::clamp<float>(at.y, 0, frame.height())};
    }
    return quad;
  };
  for (TextLine& line : result.lines) line.quad = in_frame(line.quad);
  for (Detection& found : result.detections) found.box = bounds_of(in_frame(quad_of(found.box)));
  std::erase_if(result.detections, [](const Detection& found) {
    return found.box.left == found.box.right || found.box.top == found.box.bottom;
  });
}

}  // namespace framewell
