#pragma once

#include <cstdint>
#include <functional>
#include <span>

struct AVCodecParameters;
struct AVPacket;

namespace framewell::video {

/// Calls `visit` with the rest of an H.264 or HEVC packet from each unit's start, until it returns
/// false. `length_bytes` is the size of the length before each unit, or 0 for start codes.
void visit_units(std::span<const std::uint8_t> packet, std::size_t length_bytes,
                 const std::function<bool(std::span<const std::uint8_t>)>& visit);

/// Whether it is an H.264 or HEVC picture at which a decoder forgets all before it. Other key
/// frames, as in an open GOP, go on counting from the earlier pictures.
bool is_idr(const AVCodecParameters& codec, const AVPacket& packet);

}  // namespace framewell::video
