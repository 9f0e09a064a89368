extern "C" {
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
}

#include <climits>

#include "core/fail.hpp"
#include "video/image_parts.hpp"

namespace framewell::video {
namespace {

/// A length and a type come before a chunk's data, and a checksum after.
constexpr std::size_t chunk_overhead = 12;

std::string_view take_chunk(std::string_view& rest) {
  if (rest.size() < chunk_overhead || rest.size() - chunk_overhead < AV_RB32(rest.data())) {
    fail(ErrorCode::damaged_data, "the PNG is cut off");
  }
  const std::string_view chunk = rest.substr(0, chunk_overhead + AV_RB32(rest.data()));
  rest.remove_prefix(chunk.size());
  return chunk;
}

std::string_view chunk_type(std::string_view chunk) { return chunk.substr(4, 4); }

void verify_chunk(std::string_view chunk) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(chunk.data());
  const std::uint32_t sum =
      ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX, bytes + 4, chunk.size() - 8);
  if (sum == AV_RB32(bytes + chunk.size() - 4)) return;
  fail(ErrorCode::damaged_data, "the PNG is damaged: its {} chunk fails its checksum",
       chunk_type(chunk));
}

}  // namespace

ImageInfo png_header(std::string_view image) {
  image.remove_prefix(png_signature.size());
  const std::string_view header = take_chunk(image);
  if (chunk_type(header) == "IHDR" && header.size() == chunk_overhead + 13) {
    verify_chunk(header);
    const std::uint32_t width = AV_RB32(header.data() + 8);
    const std::uint32_t height = AV_RB32(header.data() + 12);
    if (width <= INT_MAX && height <= INT_MAX) {
      return {ImageFormat::png, static_cast<int>(width), static_cast<int>(height)};
    }
  }
  fail(ErrorCode::damaged_data, "the PNG is damaged: it states no size");
}

std::string bare_png(std::string_view image) {
  std::string bare(png_signature);
  bare.reserve(image.size());
  image.remove_prefix(png_signature.size());
  for (;;) {
    const std::string_view chunk = take_chunk(image);
    for (const std::string_view kept : {"IHDR", "PLTE", "tRNS", "cICP", "eXIf", "IDAT", "IEND"}) {
      if (chunk_type(chunk) != kept) continue;
      verify_chunk(chunk);
      bare += chunk;
    }
    if (chunk_type(chunk) == "IEND") return bare;
  }
}

}  // namespace framewell::video
