#include "video/h264.hpp"

#include <bit>

#include "video/nal_units.hpp"

namespace framewell::video {
namespace {

constexpr int last_slice_type = 5;
constexpr int sequence_type = 7;
constexpr int high_profile = 100;
constexpr int cavlc_444_profile = 44;
constexpr int high_444_profile = 244;

}  // namespace

H264Watch::H264Watch(std::span<const std::uint8_t> extradata) {
  constexpr std::size_t avcc_header = 8;
  if (extradata.size() > avcc_header && extradata[0] == 1) {
    length_bytes_ = (extradata[4] & 3) + 1;
    see_unit(extradata.subspan(avcc_header));
  } else {
    see(extradata);
  }
}

void H264Watch::see(std::span<const std::uint8_t> packet) {
  visit_units(packet, length_bytes_, [this](auto unit) { return see_unit(unit); });
}

bool H264Watch::see_unit(std::span<const std::uint8_t> unit) {
  const int type = unit[0] & 0x1f;
  if (type == sequence_type && unit.size() >= 6) {
    // After the profile, its constraints and the level come two Exp-Golomb numbers: the set's id,
    // and in the high profiles chroma_format_idc, which is a single 1 bit for grey.
    const int profile = unit[1];
    const auto bits = static_cast<std::uint16_t>(unit[4] << 8 | unit[5]);
    const int id_bits = 2 * std::countl_zero(bits) + 1;
    const bool grey = profile >= high_profile && id_bits < 16 && (bits >> (15 - id_bits) & 1) != 0;
    needs_cpu_ = grey || profile == high_444_profile || profile == cavlc_444_profile;
  }
  return type > last_slice_type;
}

}  // namespace framewell::video
