#include "cli/draw/annotate.hpp"

#include <algorithm>
#include <cmath>

#include "cli/draw/canvas.hpp"
#include "cli/draw/caption.hpp"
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

void draw_findings(Canvas& canvas, std::vector<Tag>& tags, const StageResult& stage, int scale) {
  const Result& result = stage.result;
  for (std::size_t index = 0; index < result.detections.size(); ++index) {
    const Detection& found = result.detections[index];
    const Area area = area_of(found.box, canvas);
    outline(canvas, area, scale, color_of(found.class_id));
    add_tag(tags, canvas, area.left, area.top - tag_height * scale, scale,
            finding_caption(stage, index), color_of(found.class_id));
  }
  for (std::size_t index = 0; index < result.lines.size(); ++index) {
    const Quad& quad = result.lines[index].quad;
    outline(canvas, quad, scale, color_of(0));
    if (std::string text = finding_caption(stage, index); !text.empty()) {
      add_tag(tags, canvas, pixel(quad.corners[0].x, canvas.width()),
              pixel(std::min(quad.corners[0].y, quad.corners[1].y), canvas.height()) -
                  tag_height * scale,
              scale, std::move(text), color_of(0));
    }
  }
  for (const std::vector<StageResult>& later : stage.parts) {
    for (const StageResult& part : later) draw_findings(canvas, tags, part, scale);
  }
}

}  // namespace

Frame annotated(const Frame& rgb, const std::vector<StageResult>& stages) {
  Canvas canvas(rgb);
  const int shorter_side = std::min(canvas.width(), canvas.height());
  const int scale = std::max((shorter_side + pixels_per_dot / 2) / pixels_per_dot, 1);
  std::vector<Tag> tags;
  int rows = 0;
  const auto add_row = [&](std::string text, int class_id) {
    add_tag(tags, canvas, 0, rows++ * tag_height * scale, scale, std::move(text),
            color_of(class_id));
  };
  for (const StageResult& stage : stages) {
    draw_findings(canvas, tags, stage, scale);
    for (const ClassScore& entry : stage.result.classes) {
      add_row(class_caption(stage.result, entry.class_id, entry.score), entry.class_id);
    }
    if (!stage.result.text.utf8.empty()) add_row(text_caption(stage.result.text.utf8), 0);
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
