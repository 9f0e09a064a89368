#include <cstring>

#include "core/shape.hpp"
#include "warp/spatial/cpu_kernels.hpp"
#include "warp/spatial/filter_pass.hpp"

namespace framewell::warp {
namespace {

constexpr int filter_lanes = 64;  // Eight AVX sums, enough to hide the latency of each.
constexpr int filter_span = 256;
constexpr int filter_group = 16;  // Outputs that fill a cache line.

using LaneValues = float[filter_lanes];

// ThreadSanitizer crashes in the code that picks a clone, which runs before it has started.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("fma", "default")]]
#endif
void weigh_rows(const LaneValues* rows, const float* weights, int taps, float* result) {
  // Spelled as vectors, since GCC otherwise vectorises along the taps.
  using Eight = float __attribute__((vector_size(32), aligned(4), may_alias));
  Eight sums[filter_lanes / 8] = {};
  for (int tap = 0; tap < taps; ++tap) {
    const auto* row = reinterpret_cast<const Eight*>(rows[tap]);
    for (int i = 0; i < filter_lanes / 8; ++i) sums[i] += weights[tap] * row[i];
  }
  for (int i = 0; i < filter_lanes / 8; ++i) reinterpret_cast<Eight*>(result)[i] = sums[i];
}

void load_rows(const FilterPass& pass, int channel, std::int64_t line, int start, int count,
               LaneValues* rows) {
  const Array& source = pass.source;
  std::int64_t lines[filter_lanes];
  bool dense = source.data != nullptr && source.type == DataType::float32;
  for (int lane = 0; lane < filter_lanes; ++lane) {
    lines[lane] = line_offset(pass, channel, std::min(line + lane, line_count(pass) - 1));
    dense = dense && lines[lane] == lines[0] + lane * std::int64_t{sizeof(float)};
  }
  for (int row = 0; row < count; ++row) {
    const int index = extended_index(start + row, source.side[0], pass.border);
    if (index < 0) {
      std::fill_n(rows[row], filter_lanes, pass.fill);
    } else if (index >= start && index < start + row) {
      std::memcpy(rows[row], rows[index - start], sizeof(LaneValues));
    } else if (dense) {
      std::memcpy(rows[row], source.data + lines[0] + index * source.stride[0], sizeof(LaneValues));
    } else if (source.data == nullptr && (lines[0] + index * source.stride[0]) % 4 == 0) {
      const std::int64_t first = (lines[0] + index * source.stride[0]) / 4;
      for (int lane = 0; lane < filter_lanes; lane += 4) {
        const std::uint64_t bits = random_bits(pass.noise_key, first + lane / 4);
        for (int i = 0; i < 4; ++i) rows[row][lane + i] = noise_from(bits, i);
      }
    } else {
      std::int64_t offsets[filter_lanes];
      for (int lane = 0; lane < filter_lanes; ++lane) {
        offsets[lane] = lines[lane] + index * source.stride[0];
      }
      read_source(pass, offsets, rows[row]);
    }
  }
}

void filter_block(const FilterPass& pass, int channel, std::int64_t line, int first) {
  const int outputs = std::min(filter_span, pass.outputs - first);
  const auto lanes = std::min<std::int64_t>(filter_lanes, line_count(pass) - line);
  alignas(64) LaneValues rows[filter_span + FilterPass::max_taps];
  load_rows(pass, channel, line, pass.start + first, outputs + pass.taps - 1, rows);

  float* target = pass.target + (channel * line_count(pass) + line) * pass.outputs + first;
  for (int done = 0; done < outputs; done += filter_group) {
    const int count = std::min(filter_group, outputs - done);
    alignas(64) LaneValues sums[filter_group];
    for (int i = 0; i < count; ++i) weigh_rows(rows + done + i, pass.weights, pass.taps, sums[i]);
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      float* to = target + lane * pass.outputs + done;
      for (int i = 0; i < count; ++i)
        to[i] = pass.accumulate ? to[i] + sums[i][lane] : sums[i][lane];
    }
  }
}

}  // namespace

void CpuKernels::filter(const FilterPass& pass, Stream& /*stream*/) {
  const std::int64_t spans = divide_up(pass.outputs, filter_span);
  const std::int64_t bundles = divide_up(line_count(pass), filter_lanes);
  team_->run(spans * bundles * pass.source.channels, [&](std::int64_t block) {
    filter_block(pass, static_cast<int>(block / spans / bundles),
                 block / spans % bundles * filter_lanes,
                 static_cast<int>(block % spans * filter_span));
  });
}

}  // namespace framewell::warp
