#include "cli/draw/caption.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "cli/draw/font.hpp"

namespace framewell::cli {

std::string class_caption(const Result& result, int class_id, float score) {
  const std::vector<std::string>& labels = result.model->labels;
  const bool named = class_id >= 0 && class_id < std::ssize(labels) &&
                     std::all_of(labels[class_id].begin(), labels[class_id].end(), font::has);
  return named ? fmt::format("{:.40} {:.2f}", labels[class_id], score)
               : fmt::format("#{} {:.2f}", class_id, score);
}

std::string text_caption(std::string utf8) {
  std::erase_if(utf8, [](char byte) { return (byte & 0xC0) == 0x80; });
  std::ranges::replace_if(utf8, std::not_fn(font::has), '?');
  return utf8;
}

std::string finding_caption(const StageResult& stage, std::size_t index) {
  std::string caption;
  const auto add = [&caption](const std::string& words) {
    caption += (caption.empty() ? "" : " | ") + words;
  };
  if (index < stage.result.detections.size()) {
    const Detection& found = stage.result.detections[index];
    add(class_caption(stage.result, found.class_id, found.score));
  }
  if (index < stage.tracks.size()) caption += fmt::format(" id {}", stage.tracks[index]);
  if (index >= stage.parts.size()) return caption;
  for (const StageResult& part : stage.parts[index]) {
    const Result& later = part.result;
    if (!later.classes.empty())
      add(class_caption(later, later.classes[0].class_id, later.classes[0].score));
    if (!later.text.utf8.empty()) add(text_caption(later.text.utf8));
  }
  return caption;
}

}  // namespace framewell::cli
