#pragma once

#include <memory>
#include <span>
#include <string_view>

#include <framewell/export.hpp>
#include <framewell/tensor.hpp>
#include <framewell/transform.hpp>

namespace framewell {

class Runtime;

enum class Interpolation {
  nearest,  ///< SciPy's order 0. Exact for labels.
  linear,   ///< Order 1.
  cubic,    ///< Order 3: a B-spline, with its prefilter.
  vote,     ///< The label whose voxels have the most linear weight; the lowest wins a tie.
};

/// Where the channel axis lies, if there is one. A batch's axis comes before it.
enum class ChannelAxis { none, first, last };

FRAMEWELL_API std::string_view to_string(Interpolation interpolation) noexcept;
FRAMEWELL_API std::string_view to_string(ChannelAxis axis) noexcept;

struct WarpOptions {
  Interpolation interpolation = Interpolation::linear;
  BorderMode border = BorderMode::constant;
  double fill = 0;  ///< SciPy's cval. It is also the value where a coordinate is not a number.
  ChannelAxis channels = ChannelAxis::none;
};

struct CoordinateOptions {
  bool centered = false;  ///< From the input's centre, and not from its first voxel.
};

struct WarperOptions {
  int threads = 0;  ///< For the CPU path and for staging. Zero means one for each core.
};

/// Warps images and volumes on a runtime's first device. It keeps its scratch memory, under the
/// owner "warp", so repeated calls allocate none. Copies share it, and calls from several threads
/// take turns.
///
/// Arrays are uint8, int16, uint16, int32, float16 or float32, of any strides and size, in host or
/// GPU memory. The output's type may differ from the input's: integers are rounded and clamped.
///
/// A call with a host output returns when that is written. One with a GPU output queues its work
/// on the output's stream and does not wait. Either way the work follows what each GPU array's
/// stream holds, that stream's later work follows it, and host inputs are free on return. GPU
/// arrays, a displacement field among them, must live until their streams have passed the work.
class FRAMEWELL_API Warper {
 public:
  explicit Warper(const Runtime& runtime, const WarperOptions& options = {});

  /// The output has the input's channels and output_shape()'s sides, and does not overlap it.
  void warp(const Transform& transform, const TensorView& input, const OutputTensor& output,
            const WarpOptions& options = {}) const;
  /// The first axis is a batch, with one transform for each item or one for all.
  void warp_batch(std::span<const Transform> transforms, const TensorView& input,
                  const OutputTensor& output, const WarpOptions& options = {}) const;

  /// Where each output voxel is read from in an input of this spatial shape, as
  /// scipy.ndimage.map_coordinates takes it: (rank, ...output shape), in float32 or float64.
  void coordinates(const Transform& transform, const Shape& input, const OutputTensor& output,
                   const CoordinateOptions& options = {}) const;

  class Impl;

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace framewell
