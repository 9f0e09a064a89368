#include "cli/draw/annotate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "cli/draw/canvas.hpp"
#include "cli/draw/font.hpp"

namespace framewell::cli {
namespace {

// All are light, so that black text stands out on each.
constexpr std::array<Color, 8> palette{{{80, 230, 110},
                                        {255, 200, 40},
                                        {90, 200, 255},
                                        {255, 125, 115},
                                        {215, 150, 255},
                                        {70, 235, 220},
                                        {255, 160, 60},
                                        {255, 150, 210}}};
constexpr Color black{0, 0, 0};
constexpr int tag_height = font::height + 2;
constexpr int furthest_rows = 3;
constexpr int pixels_per_dot = 270;

Color color_of(int class_id) { return palette[static_cast<unsigned>(class_id) % palette.size()]; }

// A name that the font cannot spell gives way to the class's number.
std::string caption(int class_id, float score, const std::vector<std::string>& labels) {
  const bool named = class_id >= 0 && class_id < std::ssize(labels) &&
                     std::all_of(labels[class_id].begin(), labels[class_id].end(), font::has);
  return named ? fmt::format("{:.40} {:.2f}", labels[class_id], score)
               : fmt::format("#{} {:.2f}", class_id, score);
}

int pixel(float position, int side) {
  return static_cast<int>(std::lround(std::fmin(std::fmax(position, 0), side)));
}

struct Area {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  bool overlaps(const Area& other) const {
    return left < other.left + other.width && other.left < left + width &&
           top < other.top + other.height && other.top < top + height;
  }
};

struct Tag {
  Area area;
  std::string text;
  Color color;
};

// It is moved into the picture, and a few rows down where that clears the tags before it.
void add_tag(std::vector<Tag>& tags, const Canvas& canvas, int left, int top, int scale,
             std::string text, Color color) {
  const int width = (static_cast<int>(text.size()) * font::advance + 1) * scale;
  Area area{std::max(std::min(left, canvas.width() - width), 0), std::max(top, 0), width,
            tag_height * scale};
  Area moved = area;
  for (int row = 0; row <= furthest_rows && moved.top + moved.height <= canvas.height(); ++row) {
    const auto in_the_way = [&moved](const Tag& tag) { return tag.area.overlaps(moved); };
    if (std::none_of(tags.begin(), tags.end(), in_the_way)) {
      area = moved;
      break;
    }
    moved.top += moved.height;
  }
  tags.push_back({area, std::move(text), color});
}

Area area_of(const Box& box, const Canvas& canvas) {
  const int left = pixel(box.left, canvas.width());
  const int top = pixel(box.top, canvas.height());
  return {left, top, pixel(box.right, canvas.width()) - left,
          pixel(box.bottom, canvas.height()) - top};
}

void outline(Canvas& canvas, const Area& area, int thickness, Color color) {
  canvas.fill(area.left, area.top, area.width, thickness, color);
  canvas.fill(area.left, area.top + area.height - thickness, area.width, thickness, color);
  canvas.fill(area.left, area.top, thickness, area.height, color);
  canvas.fill(area.left + area.width - thickness, area.top, thickness, area.height, color);
}

void outline(Canvas& canvas, const Quad& quad, int thickness, Color color) {
  for (std::size_t index = 0; index < quad.corners.size(); ++index) {
    const Point& from = quad.corners[index];
    const Point& to = quad.corners[(index + 1) % quad.corners.size()];
    const int dots = 1 + static_cast<int>(std::hypot(to.x - from.x, to.y - from.y));
    for (int dot = 0; dot < dots; ++dot) {
      const float along = static_cast<float>(dot) / static_cast<float>(dots);
      canvas.fill(pixel(std::lerp(from.x, to.x, along), canvas.width() - 1) - thickness / 2,
                  pixel(std::lerp(from.y, to.y, along), canvas.height() - 1) - thickness / 2,
                  thickness, thickness, color);
    }
  }
}

}  // namespace

Frame annotated(const Frame& rgb, const Result& result, const std::vector<std::string>& labels) {
  Canvas canvas(rgb);
  const int shorter_side = std::min(canvas.width(), canvas.height());
  const int scale = std::max((shorter_side + pixels_per_dot / 2) / pixels_per_dot, 1);
  std::vector<Tag> tags;
  for (const Detection& found : result.detections) {
    const Area area = area_of(found.box, canvas);
    outline(canvas, area, scale, color_of(found.class_id));
    add_tag(tags, canvas, area.left, area.top - tag_height * scale, scale,
            caption(found.class_id, found.score, labels), color_of(found.class_id));
  }
  for (const ClassScore& entry : result.classes) {
    add_tag(tags, canvas, 0, static_cast<int>(tags.size()) * tag_height * scale, scale,
            caption(entry.class_id, entry.score, labels), color_of(entry.class_id));
  }
  for (const TextLine& line : result.lines) outline(canvas, line.quad, scale, color_of(0));
  if (std::string text = result.text.utf8; !text.empty()) {
    // One mark for each character that the font lacks, however many bytes it has.
    std::erase_if(text, [](char byte) { return (byte & 0xC0) == 0x80; });
    std::ranges::replace_if(text, std::not_fn(font::has), '?');
    add_tag(tags, canvas, 0, 0, scale, std::move(text), color_of(0));
  }
  // The best is drawn last, on top of any that found no room.
  for (auto tag = tags.rbegin(); tag != tags.rend(); ++tag) {
    const Area& area = tag->area;
    canvas.fill(area.left, area.top, area.width, area.height, tag->color);
    canvas.write(area.left + scale, area.top + scale, tag->text, scale, black);
  }
  return std::move(canvas).finish();
}

}  // namespace framewell::cli
