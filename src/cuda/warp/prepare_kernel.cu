#include "cuda/warp/prepare_kernel.hpp"

#include <cuda_fp16.h>

#include "core/shape.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

using namespace warp;

// A thread makes two neighbouring pixels, which fill one 16-byte store, in each of a few rows, over
// which it spreads the cost of reading its plan and finding its columns.
constexpr int block_columns = 32;
constexpr int block_rows = 4;
constexpr int rows_per_thread = 4;
/// Holds the kernel to 64 registers, which was 8% faster than 80 on an H200.
constexpr int resident_blocks = 8;

/// Float16 pixels of four channels, in aligned pairs.
struct PackedWriter {
  static bool fits(const PrepareArguments& arguments) {
    const ImageTarget& target = arguments.target;
    return target.type == DataType::float16 && target.padded_channels == 4 &&
           target.pixel_stride == 4 && target.channel_stride == 1 && target.row_stride % 8 == 0 &&
           target.frame_stride % 8 == 0 && arguments.width % 2 == 0 &&
           reinterpret_cast<std::uintptr_t>(target.data) % 16 == 0;
  }

  __device__ static unsigned pack(float low, float high) {
    const __half2_raw pair = __floats2half2_rn(low, high);
    return pair.x | static_cast<unsigned>(pair.y) << 16;
  }

  __device__ static void write(const PrepareArguments& arguments, std::int64_t row, int x,
                               const Color& left, const Color& right) {
    *reinterpret_cast<uint4*>(static_cast<__half*>(arguments.target.data) + row + x * 4) = {
        pack(left[0], left[1]), pack(left[2], 0), pack(right[0], right[1]), pack(right[2], 0)};
  }
};

/// Any type and strides.
struct StridedWriter {
  __device__ static void store(const ImageTarget& target, std::int64_t offset, float value) {
    if (target.type == DataType::float32) {
      static_cast<float*>(target.data)[offset] = value;
    } else if (target.type == DataType::float16) {
      static_cast<__half*>(target.data)[offset] = __float2half_rn(value);
    } else {
      static_cast<std::uint8_t*>(target.data)[offset] = to_byte(value);
    }
  }

  __device__ static void write(const PrepareArguments& arguments, std::int64_t row, int x,
                               const Color& left, const Color& right) {
    const ImageTarget& target = arguments.target;
    const auto pick = [](const Color& color, int channel) {
      return channel == 0 ? color[0] : channel == 1 ? color[1] : channel == 2 ? color[2] : 0;
    };
#pragma unroll 1
    for (int channel = 0; channel < max(arguments.channels, target.padded_channels); ++channel) {
      const std::int64_t offset = row + x * target.pixel_stride + channel * target.channel_stride;
      store(target, offset, pick(left, channel));
      if (x + 1 < arguments.width) {
        store(target, offset + target.pixel_stride, pick(right, channel));
      }
    }
  }
};

template <typename Writer, typename Format>
__device__ void prepare_rows(const PrepareArguments& arguments, const FramePlan& plan, int x,
                             int first_row) {
  const ChannelMix& mix = arguments.mix;
  const bool shows_left = covers(plan.x, x);
  const bool shows_right = covers(plan.x, x + 1);
  const Tap left_tap = tap_at(plan.source.x, coordinate_of(plan.x, x));
  const Tap right_tap = tap_at(plan.source.x, coordinate_of(plan.x, x + 1));

  const int top = blockIdx.y * block_rows * rows_per_thread;
  const int bottom = min(top + block_rows * rows_per_thread, arguments.height);
#pragma unroll 1
  for (int y = top + first_row; y < bottom; y += block_rows) {
    Color left = mix.padding;
    Color right = mix.padding;
    if ((shows_left || shows_right) && covers(plan.y, y)) {
      // Taps never leave the frame, so both pixels are sampled and all their loads fly together.
      const Tap row = tap_at(plan.source.y, coordinate_of(plan.y, y));
      const Color left_color = sample<Format>(plan.source, left_tap, row);
      const Color right_color = sample<Format>(plan.source, right_tap, row);
      left = mix_channels(mix, left_color);
      right = mix_channels(mix, right_color);
      if (!shows_left) left = mix.padding;
      if (!shows_right) right = mix.padding;
    }
    const ImageTarget& target = arguments.target;
    Writer::write(arguments, blockIdx.z * target.frame_stride + y * target.row_stride, x, left,
                  right);
  }
}

/// A region's rows are slanted, so no two pixels share their taps.
template <typename Writer>
__device__ void prepare_region(const PrepareArguments& arguments, const FramePlan& plan) {
  const int x = 2 * (blockIdx.x * block_columns + threadIdx.x);
  if (x >= arguments.width) return;
  const int top = blockIdx.y * block_rows * rows_per_thread;
  const int bottom = min(top + block_rows * rows_per_thread, arguments.height);
#pragma unroll 1
  for (int y = top + threadIdx.y; y < bottom; y += block_rows) {
    const auto pixel = [&](int column) {
      return covers(plan.x, column) && covers(plan.y, y)
                 ? sample_region(plan, arguments.mix, column, y)
                 : arguments.mix.padding;
    };
    Color left{};
    Color right{};
#pragma unroll 1
    for (int column = x; column < x + 2; ++column) {
      left = right;
      right = pixel(column);
    }
    const ImageTarget& target = arguments.target;
    Writer::write(arguments, blockIdx.z * target.frame_stride + y * target.row_stride, x, left,
                  right);
  }
}

template <typename Writer>
__global__ void __launch_bounds__(block_columns* block_rows, resident_blocks)
    prepare_frames(const __grid_constant__ PrepareArguments arguments) {
  const FramePlan plan = arguments.plans[blockIdx.z];
  if (plan.region.width > 0) {
    // Read where it lies, since a second copy would cost whole frames their registers.
    return prepare_region<Writer>(arguments, arguments.plans[blockIdx.z]);
  }
  // Each column of a turned frame is a cache line of its own, so there a warp spans fewer of them.
  constexpr int narrow = block_columns / block_rows;
  const bool turned = abs(plan.source.x.steps[0]) > abs(plan.source.y.steps[0]);
  const int column = turned ? threadIdx.y * narrow + threadIdx.x % narrow : threadIdx.x;
  const int row = turned ? threadIdx.x / narrow : threadIdx.y;
  const int x = 2 * (blockIdx.x * block_columns + column);
  if (x >= arguments.width) return;
  with_encoding(plan.source.encoding, [&](auto format) {
    prepare_rows<Writer, decltype(format)>(arguments, plan, x, row);
  });
}

}  // namespace

void launch_prepare(const PrepareArguments& arguments, int frames, cudaStream_t stream) {
  const cudaLaunchConfig_t config{
      .gridDim = dim3(divide_up(arguments.width, 2 * block_columns),
                      divide_up(arguments.height, block_rows * rows_per_thread), frames),
      .blockDim = dim3(block_columns, block_rows),
      .stream = stream};
  const auto kernel =
      PackedWriter::fits(arguments) ? prepare_frames<PackedWriter> : prepare_frames<StridedWriter>;
  check(cudaLaunchKernelEx(&config, kernel, arguments), "preparing frames");
}

}  // namespace framewell::cuda
