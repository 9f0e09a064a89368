#include "cli/pack/y4m.hpp"

extern "C" {
#include <libavutil/rational.h>
}

#include <charconv>
#include <vector>

#include <framewell/limits.hpp>

#include "cli/pack/names.hpp"
#include "cli/pack/pixels.hpp"
#include "cli/status.hpp"
#include "cli/values.hpp"

namespace framewell::cli {
namespace {

struct Y4mColour {
  std::string name;
  PixelFormat format;
  int bits = 0;
};

/// Where several name one format, the first is the one to write.
std::vector<Y4mColour> y4m_colours() {
  using enum PixelFormat;
  std::vector<Y4mColour> colours{{"420jpeg", i420},   {"420mpeg2", i420},    {"420paldv", i420},
                                 {"420", i420},       {"422", i422},         {"444", i444},
                                 {"mono", gray8},     {"420p10", i420_10},   {"422p10", i422_10},
                                 {"444p10", i444_10}, {"mono10", gray16, 10}};
  for (const auto& [stem, format] :
       {std::pair{"420p", i420_16}, {"422p", i422_16}, {"444p", i444_16}, {"mono", gray16}}) {
    for (const int bits : {9, 12, 14, 16}) {
      colours.push_back({fmt::format("{}{}", stem, bits), format, bits % 16});
    }
  }
  return colours;
}

/// 0 for what is no number.
int y4m_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The one spelling of a format and its bits that y4m_colours() has.
std::pair<PixelFormat, int> y4m_form(const FrameView& picture) {
  using enum PixelFormat;
  if (picture.format == nv12) return {i420, 0};
  const PixelFormat format = picture.format == p010 ? i420_16 : picture.format;
  for (const auto& [ten, sixteen] :
       {std::pair{i420_10, i420_16}, {i422_10, i422_16}, {i444_10, i444_16}}) {
    if (picture.bits == 0 || (format != ten && format != sixteen)) continue;
    return picture.bits == 10 ? std::pair{ten, 0} : std::pair{sixteen, picture.bits % 16};
  }
  return {format, picture.bits % 16};
}

}  // namespace

Y4mHeader parse_y4m_header(std::string_view line) {
  if (!line.ends_with('\n')) refuse("its first line has no end");
  Y4mHeader header;
  FrameView& picture = header.picture;
  std::string colour;
  for (const std::string_view field : split(line, " \r\n")) {
    if (field.starts_with('W')) picture.width = y4m_number(field.substr(1));
    if (field.starts_with('H')) picture.height = y4m_number(field.substr(1));
    if (field.starts_with('C')) colour = field.substr(1);
    if (field.starts_with("XYSCSS=") && colour.empty()) colour = field.substr(7);
    if (field == "XCOLORRANGE=FULL") picture.range = ColorRange::full;
    if (field.starts_with('F')) {
      const double frames = y4m_number(field.substr(1));
      const double seconds = y4m_number(field.substr(field.find(':') + 1));
      header.frame_rate = frames > 0 && seconds > 0 ? frames / seconds : 0;
    }
  }
  if (std::min(picture.width, picture.height) < 1 ||
      std::max(picture.width, picture.height) > limits::frame_side) {
    refuse("its first line gives no width and height from 1 to {}", limits::frame_side);
  }
  for (const Y4mColour& known : y4m_colours()) {
    if (known.name != (colour.empty() ? "420" : lower_case(colour))) continue;
    picture.format = known.format;
    picture.bits = known.bits;
    return header;
  }
  refuse("the frame codec has no format for its colour space, {}", colour);
}

std::string y4m_header_for(const FrameView& picture, double frame_rate) {
  for (const Y4mColour& known : y4m_colours()) {
    if (std::pair(known.format, known.bits) != y4m_form(picture)) continue;
    constexpr int longest_term = 1'001'000;
    const AVRational rate = av_d2q(frame_rate > 0 ? frame_rate : 25, longest_term);
    // Grey is never limited here.
    const bool full = picture.range == ColorRange::full || known.name.starts_with("mono");
    return fmt::format("{} W{} H{} F{}:{} Ip A0:0 C{} XCOLORRANGE={}\n", y4m_magic, picture.width,
                       picture.height, rate.num, rate.den, known.name, full ? "FULL" : "LIMITED");
  }
  refuse("Y4M cannot hold frames of {}; write them raw, with --as raw", picture_text(picture));
}

std::string_view y4m_planes(const FrameView& picture, std::string_view bytes, std::string& room) {
  if (picture.format != PixelFormat::nv12 && picture.format != PixelFormat::p010) return bytes;
  const std::size_t sample = picture.format == PixelFormat::p010 ? 2 : 1;
  const std::size_t luma = sample * picture.width * picture.height;
  const std::size_t chroma = (bytes.size() - luma) / 2;
  room = bytes;
  for (std::size_t at = 0; at < chroma; ++at) {
    const std::size_t from = luma + 2 * at - (at & (sample - 1));
    room[luma + at] = bytes[from];
    room[luma + chroma + at] = bytes[from + sample];
  }
  return room;
}

}  // namespace framewell::cli
