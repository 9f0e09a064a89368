extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <algorithm>

#include "core/fail.hpp"
#include "video/image_parts.hpp"

namespace framewell::video {
namespace {

using namespace std::string_view_literals;

/// Each of a progressive JPEG's scans goes over the whole picture, and can be a few bytes long.
/// Encoders write about ten.
constexpr int most_scans = 100;

enum class Marker : std::uint8_t {
  baseline = 0xc0,
  extended = 0xc1,
  progressive = 0xc2,
  huffman_tables = 0xc4,
  first_restart = 0xd0,
  last_restart = 0xd7,
  start = 0xd8,
  end = 0xd9,
  scan = 0xda,
  quantisers = 0xdb,
  restart_interval = 0xdd,
  jfif = 0xe0,
  exif = 0xe1,
  adobe = 0xee,  ///< It tells RGB and CMYK from YUV.
  jpeg_ls = 0xf7,
  comment = 0xfe,  ///< It can state the range.
};

struct JpegSegment {
  Marker marker = Marker::end;
  std::string_view whole;  ///< A scan's includes its coded data.

  std::string_view fields() const { return whole.substr(4); }
  bool states_size() const { return marker >= Marker::baseline && marker <= Marker::progressive; }
};

[[noreturn]] void jpeg_is_cut() { fail(ErrorCode::damaged_data, "the JPEG is cut off"); }

/// Passes over coded data with its restarts, and the stray bytes that some encoders leave.
std::size_t find_marker(std::string_view bytes, std::size_t from) {
  for (std::size_t at = bytes.find('\xff', from); at < bytes.size() - 1;
       at = bytes.find('\xff', at + 1)) {
    const auto marker = static_cast<Marker>(bytes[at + 1]);
    const bool restart = marker >= Marker::first_restart && marker <= Marker::last_restart;
    if (marker >= Marker::baseline && marker <= Marker::comment && !restart) return at;
  }
  jpeg_is_cut();
}

JpegSegment take_segment(std::string_view& rest) {
  if (rest.empty()) jpeg_is_cut();
  rest.remove_prefix(find_marker(rest, 0));
  const auto marker = static_cast<Marker>(rest[1]);
  std::size_t size = 2;
  if (marker != Marker::start && marker != Marker::end) {
    if (rest.size() < 4) jpeg_is_cut();
    size += AV_RB16(rest.data() + 2);
    if (size < 4) fail(ErrorCode::damaged_data, "the JPEG is damaged: a segment has no length");
    if (size > rest.size()) jpeg_is_cut();
    if (marker == Marker::scan) size = find_marker(rest, size);
  }
  const JpegSegment segment{marker, rest.substr(0, size)};
  rest.remove_prefix(size);
  return segment;
}

/// An EXIF segment with no tag but the orientation, or nothing if this one has none.
std::string orientation_segment(std::string_view fields) {
  constexpr std::string_view name = "Exif\0\0"sv;
  constexpr std::size_t tag_bytes = 12;
  if (!fields.starts_with("Exif") || fields.size() < name.size() + 8) return {};
  const std::string_view tiff = fields.substr(name.size());
  const bool little = tiff.starts_with("II");
  const auto word = [&](std::size_t at) {
    return little ? AV_RL16(&tiff[at]) : AV_RB16(&tiff[at]);
  };
  const std::size_t first = std::size_t{little ? AV_RL32(&tiff[4]) : AV_RB32(&tiff[4])} + 2;
  for (std::size_t index = 0, at = first; at + tag_bytes <= tiff.size() && index < word(first - 2);
       ++index, at += tag_bytes) {
    if (word(at) != 0x0112) continue;
    return fmt::format("{}{}{}{}{}{}", "\xff\xe1\0\x22"sv, name, tiff.substr(0, 4),
                       little ? "\x08\0\0\0\1\0"sv : "\0\0\0\x08\0\1"sv, tiff.substr(at, tag_bytes),
                       "\0\0\0\0"sv);
  }
  return {};
}

}  // namespace

ImageInfo jpeg_header(std::string_view image) {
  for (;;) {
    const JpegSegment segment = take_segment(image);
    const Marker marker = segment.marker;
    if (segment.states_size() && segment.fields().size() >= 5) {
      const char* fields = segment.fields().data();
      return {ImageFormat::jpeg, AV_RB16(fields + 3), AV_RB16(fields + 1)};
    }
    if (segment.states_size() || marker == Marker::scan || marker == Marker::end) {
      fail(ErrorCode::damaged_data, "the JPEG is damaged: it states no size");
    }
    if (marker == Marker::jpeg_ls ||
        (marker < Marker::first_restart && marker != Marker::huffman_tables)) {
      fail(ErrorCode::unsupported,
           "the JPEG is lossless, hierarchical or arithmetic-coded; save it as a baseline JPEG");
    }
  }
}

std::string bare_jpeg(std::string_view image) {
  std::string bare;
  bare.reserve(image.size());
  int sizes = 0;
  int scans = 0;
  for (;;) {
    const JpegSegment segment = take_segment(image);
    if (segment.states_size() && ++sizes > 1) {
      fail(ErrorCode::damaged_data, "the JPEG is damaged: another begins within it");
    }
    if (segment.marker == Marker::scan && ++scans > most_scans) {
      fail(ErrorCode::limit_exceeded, "the JPEG has more scans than the limit of {}", most_scans);
    }
    using enum Marker;
    for (const Marker kept : {start, baseline, extended, progressive, huffman_tables, quantisers,
                              restart_interval, jfif, adobe, comment, scan, end}) {
      if (segment.marker == kept) bare += segment.whole;
    }
    if (segment.marker == exif) bare += orientation_segment(segment.fields());
    // Phones put previews, depth maps and videos after it.
    if (segment.marker == end) return bare;
  }
}

// It does not go by the segments, since FFmpeg looks within one that it cannot read.
void blank_exif(std::span<char> image) {
  constexpr std::string_view marker = "\xff\xe1";
  constexpr std::size_t head = 4;
  const std::string_view text(image.data(), image.size());
  for (std::size_t at = text.find(marker); at != text.npos && at + head < text.size();
       at = text.find(marker, at + 1)) {
    if (!text.substr(at + head).starts_with("Exif")) continue;
    const std::size_t length = std::max<std::size_t>(AV_RB16(&text[at + 2]), 2) - 2;
    const std::string_view fields = text.substr(at + head, length);
    std::string kept = orientation_segment(fields).erase(0, head);
    kept.resize(fields.size());
    std::ranges::copy(kept, &image[at + head]);
  }
}

}  // namespace framewell::video
