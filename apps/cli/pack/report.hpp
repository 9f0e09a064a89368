#pragma once

#include <framewell/pack_file.hpp>

#include "cli/io/console.hpp"
#include "cli/options.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// What `pack` or `unpack` did.
struct PackReport {
  std::string input;
  std::string output;
  Codec codec = Codec::frame;
  int gpu = Location::host;  ///< The packer's, though a codec may have run on the CPU.
  PackTotals totals;         ///< With the time of all reading and writing.
  std::optional<double> decode_ms;
  std::optional<double> verify_ms;
  double total_ms = 0;

  std::int64_t frames = 0;
  std::optional<FrameView> picture;  ///< The first.
  bool mixed = false;                ///< Later ones differ from it.

  void count_frame(const FrameView& view);

  std::string text() const;
  Json json() const;
};

std::string device_name(bool on_gpu, int gpu);
double ratio_of(std::int64_t unpacked_bytes, std::int64_t packed_bytes);

void show_progress(Console& console, std::string_view verb, std::optional<double> share,
                   std::int64_t bytes, double seconds);

/// On standard output, unless the data went there.
void publish(const std::string& text, const Json& json, const CommonOptions& options,
             bool output_is_taken, Console& console);

}  // namespace framewell::cli
