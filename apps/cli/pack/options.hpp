#pragma once

#include <framewell/pack.hpp>

#include "cli/flags.hpp"
#include "cli/io/console.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

struct PackCommandOptions : CommonOptions {
  std::string input;
  std::filesystem::path out;  ///< May be empty with `compare`.
  Codec codec = Codec::frame;
  std::optional<std::int64_t> chunk_bytes;
  int key_interval = 1;
  bool checksum = true;
  bool verify = false;
  bool compare = false;
  bool as_bytes = false;
  std::optional<std::int64_t> frames;

  /// These four describe raw input.
  std::optional<Size> size;
  std::optional<PixelFormat> format;
  std::optional<int> bits;
  std::optional<double> frame_rate;

  PackOptions for_codec(Codec which) const {
    return {which, checksum, chunk_bytes.value_or(PackOptions().chunk_bytes)};
  }
};

enum class FrameForm { raw, y4m };

struct UnpackCommandOptions : CommonOptions {
  std::filesystem::path input;
  std::filesystem::path out;
  std::optional<FrameForm> form;
  bool salvage = false;
};

Usage usage_of(PackCommandOptions& options);
Usage usage_of(UnpackCommandOptions& options);
ExitStatus pack_command(const PackCommandOptions& options, Console& console);
ExitStatus unpack_command(const UnpackCommandOptions& options, Console& console);

}  // namespace framewell::cli
