#pragma once

#include <framewell/pack_file.hpp>
#include <framewell/runtime.hpp>

#include "cli/pack/batch.hpp"
#include "cli/pack/input.hpp"
#include "cli/pack/options.hpp"
#include "cli/pack/y4m.hpp"

namespace framewell::cli {

/// What `pack` reads.
class Supply {
 public:
  Supply() = default;
  Supply(const Supply&) = delete;
  Supply& operator=(const Supply&) = delete;
  virtual ~Supply() = default;

  /// Adds a frame, or a piece of a file. Returns false at the end.
  virtual bool add_to(Batch& batch) = 0;
  /// From 0 to 1, where the length is known.
  virtual std::optional<double> progress() const = 0;
  virtual double disk_ms() const { return 0; }
  /// For a video, whose reading cannot be timed apart from it.
  virtual std::optional<double> decode_ms() const { return std::nullopt; }

  PackMetadata metadata;
  bool has_frames = true;
};

/// Chooses among those below.
std::unique_ptr<Supply> open_supply(const PackCommandOptions& options, const Runtime& runtime);

std::unique_ptr<Supply> byte_supply(std::unique_ptr<Input> input);
std::unique_ptr<Supply> raw_supply(std::unique_ptr<Input> input, const FrameView& picture,
                                   double frame_rate);
/// With `all_lines`, its lines become records too, so that the stock commands give the file back.
std::unique_ptr<Supply> y4m_supply(std::unique_ptr<Input> input, const Y4mHeader& header,
                                   bool all_lines);
std::unique_ptr<Supply> video_supply(std::unique_ptr<Source> source);

}  // namespace framewell::cli
