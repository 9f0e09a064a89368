#include "cli/pack/supply.hpp"

#include "cli/pack/names.hpp"
#include "cli/pack/pixels.hpp"

namespace framewell::cli {
namespace {

constexpr std::string_view any_file = "`--codec lz4` or `--codec zstd` packs any file as it is";

FrameView raw_picture(const PackCommandOptions& options) {
  if (!options.format && suffix_of(options.input) != "yuv") {
    refuse("raw frames need --format too, as in --format i420");
  }
  return {.format = options.format.value_or(PixelFormat::i420),
          .width = options.size->width,
          .height = options.size->height,
          .bits = options.bits.value_or(0)};
}

std::unique_ptr<Supply> open_y4m(std::unique_ptr<Input> input, const PackCommandOptions& options) {
  Y4mHeader header;
  try {
    header = parse_y4m_header(input->peek_line(longest_y4m_line));
  } catch (const Error& error) {
    if (options.codec != Codec::frame) return byte_supply(std::move(input));
    refuse("{}: {}; {}", input->name(), error.what(), any_file);
  }
  const FrameView& picture = header.picture;
  const Size size = options.size.value_or(Size{picture.width, picture.height});
  if (size.width != picture.width || size.height != picture.height || options.bits ||
      options.frame_rate || options.format.value_or(picture.format) != picture.format) {
    refuse("{} is Y4M, and says itself that it holds {}; leave out the flags for raw input",
           input->name(), picture_text(picture));
  }
  return y4m_supply(std::move(input), header, options.codec != Codec::frame);
}

std::unique_ptr<Supply> open_video(const PackCommandOptions& options, const Runtime& runtime) {
  // NVDEC gives other layouts, and for some codecs other values. This way a file is the same from
  // every device.
  auto source = runtime.open(options.input, {.gpu_decode = false, .reconnect = false});
  if (source->info().live && !options.frames) {
    refuse("{} is a camera, which has no end; say how many --frames", source->info().name);
  }
  return video_supply(std::move(source));
}

std::unique_ptr<Supply> open_unknown(std::unique_ptr<Input> input,
                                     const PackCommandOptions& options, const Runtime& runtime) {
  const bool takes_bytes = options.codec != Codec::frame || options.out.empty();
  const bool can_reopen = input->size() && options.input != "-";
  std::string reason = input->name() + " is not Y4M, and a video cannot come through a pipe";
  if (named_as_raw(options.input)) {
    reason = input->name() + " does not state its size";
  } else if (can_reopen && (options.codec == Codec::frame || named_as_video(options.input))) {
    // The name counts, as probing can take an archive for a video, and the rest would be lost.
    try {
      return open_video(options, runtime);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unreadable_source) throw;
      reason = error.what();
    }
  }
  if (takes_bytes) return byte_supply(std::move(input));
  refuse("{}; raw frames need --size and --format, and {}", reason, any_file);
}

}  // namespace

std::unique_ptr<Supply> open_supply(const PackCommandOptions& options, const Runtime& runtime) {
  std::error_code ignored;
  const bool has_own_reader = std::filesystem::is_directory(options.input, ignored) ||
                              (options.input.find("://") != std::string::npos &&
                               !std::filesystem::exists(options.input, ignored));
  if (has_own_reader && !options.as_bytes && !options.size) return open_video(options, runtime);

  auto input = std::make_unique<Input>(options.input);
  if (options.as_bytes) return byte_supply(std::move(input));
  if (input->peek_line(y4m_magic.size()) == y4m_magic) return open_y4m(std::move(input), options);
  if (options.size) {
    return raw_supply(std::move(input), raw_picture(options), options.frame_rate.value_or(0));
  }
  if (options.format || options.bits || options.frame_rate) {
    refuse("--format, --bits and --fps describe raw frames, which need --size too");
  }
  return open_unknown(std::move(input), options, runtime);
}

}  // namespace framewell::cli
