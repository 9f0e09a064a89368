#pragma once

#include <cstdint>
#include <span>

namespace framewell::video {

/// Follows an H.264 stream's sequence parameter sets, for what FFmpeg does not tell: it offers a
/// grey stream to NVDEC as 4:2:0, and NVDEC then decodes noise.
class H264Watch {
 public:
  explicit H264Watch(std::span<const std::uint8_t> extradata);

  void see(std::span<const std::uint8_t> packet);
  /// Whether the latest set is for grey, or for the lossless profiles that only some GPUs take.
  bool needs_cpu() const { return needs_cpu_; }

 private:
  /// False at a slice, which no parameter set follows.
  bool see_unit(std::span<const std::uint8_t> unit);

  /// Of the length before each unit, or 0 where start codes part them.
  std::size_t length_bytes_ = 0;
  bool needs_cpu_ = false;
};

}  // namespace framewell::video
