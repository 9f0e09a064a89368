#pragma once

#include <cstdint>

/// Input past these figures is refused at once, with ErrorCode::limit_exceeded.
namespace framewell::limits {

inline constexpr int frame_side = 16384;  ///< In pixels.
inline constexpr int tensor_rank = 8;
inline constexpr std::int64_t tensor_bytes = std::int64_t{1} << 31;
inline constexpr int batch = 1024;
inline constexpr int sources = 1024;     ///< In one pipeline.
inline constexpr int detections = 1024;  ///< For one frame.
inline constexpr int open_clips = 16;    ///< That one source is writing.
inline constexpr int replay_key_interval = 1000;

inline constexpr std::int64_t pack_bytes = std::int64_t{1} << 40;  ///< For one item.
inline constexpr std::int64_t pack_chunk_bytes = 4 << 20;
inline constexpr std::int64_t zstd_window_bytes = 128 << 20;  ///< In another program's data.
inline constexpr std::int64_t pack_records = 1 << 28;         ///< In one file.
inline constexpr std::int64_t pack_metadata_bytes = 1 << 20;

inline constexpr int warp_side = 1 << 28;  ///< In voxels.
inline constexpr std::int64_t warp_elements = std::int64_t{1} << 40;
inline constexpr int warp_bends = 4;  ///< Elastic, displace and undistort steps in one transform.
inline constexpr int warp_blur_radius = 1 << 20;  ///< Sigma times truncate, in voxels.

}  // namespace framewell::limits
