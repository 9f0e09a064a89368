#include "video/nal_units.hpp"

#include <algorithm>
#include <array>

#include "video/ffmpeg.hpp"

namespace framewell::video {

void visit_units(std::span<const std::uint8_t> packet, std::size_t length_bytes,
                 const std::function<bool(std::span<const std::uint8_t>)>& visit) {
  constexpr std::array<std::uint8_t, 3> start_code{0, 0, 1};
  while (packet.size() > std::max(length_bytes, start_code.size())) {
    std::size_t start = length_bytes;
    std::size_t length = 0;
    for (std::size_t i = 0; i < length_bytes; ++i) length = length << 8 | packet[i];
    if (length_bytes == 0) {
      const auto code =
          std::search(packet.begin(), packet.end(), start_code.begin(), start_code.end());
      start = code - packet.begin() + start_code.size();
    }
    if (start >= packet.size() || start + length > packet.size()) return;
    if (!visit(packet.subspan(start))) return;
    packet = packet.subspan(start + length);
  }
}

bool is_idr(const AVCodecParameters& codec, const AVPacket& packet) {
  const bool hevc = codec.codec_id == AV_CODEC_ID_HEVC;
  if (!hevc && codec.codec_id != AV_CODEC_ID_H264) return false;
  // MP4's records begin with their version, where other extradata has a start code.
  const int field = hevc ? 21 : 4;
  const bool has_lengths = codec.extradata_size > field && codec.extradata[0] == 1;
  bool idr = false;
  visit_units(std::span(packet.data, packet.size),
              has_lengths ? (codec.extradata[field] & 3) + 1 : 0, [&](auto unit) {
                const int type = hevc ? unit[0] >> 1 & 0x3f : unit[0] & 0x1f;
                idr = hevc ? type == 19 || type == 20 : type == 5;
                const bool slice = hevc ? type < 32 : type <= 5;
                return !slice;
              });
  return idr;
}

}  // namespace framewell::video
