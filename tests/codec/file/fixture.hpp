#pragma once

#include <framewell/pack_file.hpp>

#include "codec/packing.hpp"

namespace framewell::test {

/// The files in version1/ hold what these give, so they must never change.
std::string noise_bytes(std::int64_t size, unsigned seed);
/// A grainy slope, of which a band changes with `step`.
std::string scene_bytes(const FrameView& picture, int step);

Frame frame_of(FrameView picture, const std::string& bytes);
inline Frame scene(const FrameView& picture, int step) {
  return frame_of(picture, scene_bytes(picture, step));
}

inline constexpr FrameView small_grey{.format = PixelFormat::gray8, .width = 20, .height = 12};

std::string text_of(std::span<const std::byte> bytes);
inline BytesView view_of(const std::string& bytes) { return {bytes.data(), std::ssize(bytes)}; }
std::string file_contents(const std::filesystem::path& path);

class PackFileTest : public OnEachPacker {
 protected:
  /// Steps 0, 1, 2... of the scene, at 10 frames/s.
  void write_clip(int frames, int key_interval, const FrameView& picture = small_grey,
                  const PackOptions& options = {});
  PackReader open_reader() const { return {*packer, path}; }
  /// Its planes end to end, from either device.
  std::string pixels(const Frame& frame) const;

  TempFolder folder;
  std::filesystem::path path = folder.path() / "clip.fwp";
};

}  // namespace framewell::test
