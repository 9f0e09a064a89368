#include <framewell/limits.hpp>

#include "cli/pack/names.hpp"
#include "cli/pack/options.hpp"
#include "cli/pack/pixels.hpp"
#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

std::int64_t parse_chunk_size(const std::string& text) {
  constexpr std::int64_t least = 4 << 10;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = lower_case(std::string(split(text.substr(digits), "").front()));
  for (const auto& [names, shift] : {std::pair{",b", 0}, {"k,kb,kib", 10}, {"m,mb,mib", 20}}) {
    if (digits == 0 || digits > 9 || std::ranges::count(split(names, ","), unit) == 0) continue;
    const std::int64_t bytes = std::stoll(text) << shift;
    if (bytes >= least && bytes <= limits::pack_chunk_bytes) return bytes;
  }
  refuse("expected from 4K to 4M, as in 65536 or 64K");
}

Flag set_switch(std::string name, std::string help, bool& target, bool value = true) {
  return {std::move(name), "", std::move(help),
          [&target, value](const std::string&) { target = value; }};
}

Flag pack_device_flag(CommonOptions& options) {
  return {"--device", "NAME", "auto (the default), cpu, cuda or cuda:N",
          [&options](const std::string& text) { options.device = text; }};
}

FlagGroup codec_flags(PackCommandOptions& options) {
  using Codecs = std::vector<std::pair<std::string_view, Codec>>;
  return {
      "Codec",
      {choice("--codec", "For pictures (the default), or for any file", options.codec,
              Codecs{{"frame", Codec::frame}, {"lz4", Codec::lz4}, {"zstd", Codec::zstd}}),
       count("--key-interval", "Predict all but every Nth frame from the one before (default 1)",
             options.key_interval, INT32_MAX),
       {"--chunk,--chunk-size", "BYTES", "What lz4 and zstd pack alone, 4K to 4M (default 64K)",
        [&options](const std::string& text) { options.chunk_bytes = parse_chunk_size(text); }},
       set_switch("--no-checksum", "Leave out the contents' checksums, so damage can go unseen",
                  options.checksum, false),
       set_switch("--bytes", "With lz4 or zstd, keep a video's file, and not its frames",
                  options.as_bytes)}};
}

FlagGroup raw_flags(PackCommandOptions& options) {
  return {
      "Raw input",
      {{"--size", "WxH", "The size of its frames",
        [&options](const std::string& text) { options.size = parse_size(text); }},
       {"--format", "NAME", "As i420, nv12, i422_10, gray16, rgb or bayer_rggb16; or FFmpeg's name",
        [&options](const std::string& text) { options.format = parse_format(text); }},
       {"--bits", "N", "How many low bits of each 16-bit word hold the sample, 8 to 16",
        [&options](const std::string& text) { options.bits = parse_integer(text, 8, 16); }},
       {"--fps", "RATE", "Its frames per second, as 30 or 30000/1001 (default 25)",
        [&options](const std::string& text) { options.frame_rate = parse_rate(text); }}}};
}

}  // namespace

Usage usage_of(PackCommandOptions& options) {
  const FlagGroup main{
      "Options",
      {{.name = "IN",
        .value = "FILE",
        .help = "Raw frames, Y4M, a video, a folder of images or any file; - is standard input",
        .set = [&options](const std::string& text) { options.input = text; },
        .required = true},
       path("OUT", "FILE", "The packed file, as clip.fwp; - is standard output", options.out),
       set_switch("--verify", "Read OUT back and check it, before it takes its place",
                  options.verify),
       set_switch("--compare", "Show each codec's ratio and warm times on IN; OUT is then optional",
                  options.compare),
       count("--frames", "Stop after this many", options.frames, INT64_MAX),
       pack_device_flag(options),
       json_flag("Report as JSON", options)}};
  return {"pack",
          "Compress frames or any file without loss",
          {main, codec_flags(options), raw_flags(options), message_flags(options)},
          "  framewell pack line3.yuv line3.fwp --size 1920x1080 --format i420 --verify\n"
          "  framewell pack door.y4m door.fwp --key-interval 30\n"
          "  framewell pack tensors.npy tensors.fwp --codec zstd\n"
          "  framewell pack door.mp4 --compare"};
}

Usage usage_of(UnpackCommandOptions& options) {
  using Forms = std::vector<std::pair<std::string_view, FrameForm>>;
  const FlagGroup main{
      "Options",
      {required(path("IN", "FILE", "A packed file, or any .lz4 or .zst; - is standard input",
                     options.input)),
       required(
           path("OUT", "FILE", "Frames go to a .y4m as Y4M; - is standard output", options.out)),
       choice("--as", "The form for frames, whatever OUT's name", options.form,
              Forms{{"raw", FrameForm::raw}, {"y4m", FrameForm::y4m}}),
       set_switch("--salvage", "Write all that can be read of a damaged file", options.salvage),
       pack_device_flag(options), json_flag("Report as JSON", options)}};
  return {"unpack",
          "Give back what `framewell pack`, a replay buffer, lz4 or zstd packed",
          {main, message_flags(options)},
          "  framewell unpack line3.fwp line3.yuv\n"
          "  framewell unpack alarm.fwp - --as y4m | ffplay -"};
}

}  // namespace framewell::cli
