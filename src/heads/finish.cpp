#include <utility>

#include "heads/head.hpp"
#include "warp/way_back.hpp"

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

}  // namespace

void finish_result(const HeadSpec& head, const std::vector<std::string>& labels, const Frame& frame,
                   const Region& region, Result& result) {
  if (head.kind == Head::ctc) result.text = spell(std::exchange(result.classes, {}), labels);
  if (!region) return;

  const WayBack way_back(frame, region);
  for (TextLine& line : result.lines) line.quad = way_back.around(line.quad);
  for (Detection& found : result.detections) found.box = way_back.around(found.box);
  std::erase_if(result.detections, [](const Detection& found) {
    return found.box.left == found.box.right || found.box.top == found.box.bottom;
  });
}

}  // namespace framewell
