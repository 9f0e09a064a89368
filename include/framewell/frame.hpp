#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include <framewell/export.hpp>
#include <framewell/memory.hpp>

namespace framewell {

/// Samples above 8 bits are 16-bit words in the host's byte order.
enum class PixelFormat {
  nv12,     ///< Y, then interleaved UV at half the width and height.
  p010,     ///< The same with 10 or more bits at the top of each word.
  i420,     ///< Y, U and V planes.
  i422,     ///< The same with chroma at full height.
  i444,     ///< The same with chroma at full size.
  i420_10,  ///< 10 bits at the bottom of each word, as are the next two.
  i422_10,
  i444_10,
  i444_16,  ///< 10 or more bits at the top of each word.
  rgb,
  bgr,
  rgba,  ///< Alpha is ignored.
  bgra,
  gray8,
  gray16,
  rgb_float32,  ///< 0 is black and 1 is white.
  gray_float32,
  i420_16,  ///< As i444_16, and so is the next.
  i422_16,
  rgb16,
  bayer_rggb8,  ///< A sensor's mosaic, named by its top left 2x2 pixels, row by row.
  bayer_bggr8,
  bayer_grbg8,
  bayer_gbrg8,
  bayer_rggb16,
  bayer_bggr16,
  bayer_grbg16,
  bayer_gbrg16,
};

FRAMEWELL_API std::string_view to_string(PixelFormat format) noexcept;

enum class ColorMatrix { bt601, bt709, bt2020 };
enum class ColorRange { limited, full };

FRAMEWELL_API std::string_view to_string(ColorMatrix matrix) noexcept;
FRAMEWELL_API std::string_view to_string(ColorRange range) noexcept;

struct Plane {
  const void* data = nullptr;
  std::int64_t pitch = 0;  ///< Bytes from one row to the next, of either sign. 0 means packed.
};

/// Describes a picture, and owns nothing.
struct FrameView {
  PixelFormat format = PixelFormat::rgb;
  int width = 0;  ///< As stored, before rotation.
  int height = 0;
  /// A null plane after the first is taken to follow the one before it, with a pitch to match.
  std::array<Plane, 3> planes{};
  Location location;
  ColorMatrix matrix = ColorMatrix::bt601;  ///< For YUV formats only, as is the range.
  ColorRange range = ColorRange::limited;
  int rotation = 0;       ///< Degrees clockwise that a viewer turns it: 0, 90, 180 or 270.
  bool mirrored = false;  ///< A viewer flips it left to right, before turning it.
  /// Where 16-bit words hold their samples at the bottom, how many bits those have: 8 to 16, such
  /// as 12 from many sensors. 0 means what the format says.
  int bits = 0;
};

/// See Plane.
struct OutputPlane {
  void* data = nullptr;
  std::int64_t pitch = 0;
};

/// A picture of the caller's that Framewell writes. See FrameView.
struct OutputFrame {
  PixelFormat format = PixelFormat::rgb;
  int width = 0;
  int height = 0;
  std::array<OutputPlane, 3> planes{};
  Location location;
};

/// No part of the interface.
namespace detail {
class Event;
struct FrameAccess;
}  // namespace detail

/// A shared, immutable picture in host or GPU memory.
class FRAMEWELL_API Frame {
 public:
  Frame() = default;

  /// With an `owner`, the pixels must not change while Framewell holds it. Without one they are
  /// borrowed: the caller may overwrite them as soon as a call that took the frame returns (on a
  /// GPU, by work on the frame's stream).
  explicit Frame(const FrameView& view, std::shared_ptr<const void> owner = nullptr);

  /// Its planes and pitches are always filled in. Call wait() before reading a GPU frame's pixels.
  const FrameView& view() const noexcept { return view_; }
  const std::shared_ptr<const void>& owner() const noexcept { return owner_; }
  bool empty() const noexcept { return view_.width == 0; }

  /// The size that a viewer shows, which is the space of all boxes.
  int width() const noexcept { return view_.rotation % 180 == 0 ? view_.width : view_.height; }
  int height() const noexcept { return view_.rotation % 180 == 0 ? view_.height : view_.width; }

  /// Returns once a frame that Framewell decoded has been written.
  void wait() const;

 private:
  friend struct detail::FrameAccess;

  FrameView view_;
  std::shared_ptr<const void> owner_;
  std::shared_ptr<const detail::Event> ready_;
};

/// As for a Tensor. The stream need not wait() for the frame.
[[nodiscard]] FRAMEWELL_API std::shared_ptr<const void> lend_to_stream(const Frame& frame,
                                                                       void* stream);

}  // namespace framewell
