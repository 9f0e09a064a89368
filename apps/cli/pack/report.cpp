#include "cli/pack/report.hpp"

#include "cli/io/output.hpp"
#include "cli/io/text.hpp"
#include "cli/pack/pixels.hpp"

namespace framewell::cli {
namespace {

Json optional_ms(std::optional<double> time) { return time ? Json::rounded(*time, 3) : Json(); }

}  // namespace

void PackReport::count_frame(const FrameView& view) {
  ++frames;
  if (!picture) picture = view;
  mixed |= !same_picture(view, *picture);
}

std::string PackReport::text() const {
  const std::string contents = picture
                                   ? fmt::format("{} of {}{}, ", counted(frames, "frame"),
                                                 picture_text(*picture), mixed ? " and others" : "")
                                   : "";
  std::string times = fmt::format("{} {:.1f} ms", totals.on_gpu ? "GPU" : "CPU", totals.codec_ms);
  if (totals.on_gpu) times += fmt::format(", transfers {:.1f} ms", totals.transfer_ms);
  times += fmt::format(", disk {:.1f} ms", totals.disk_ms);
  if (decode_ms) times += fmt::format(", decoding {:.1f} ms", *decode_ms);
  if (verify_ms) times += fmt::format(", verified in {:.1f} ms", *verify_ms);
  return fmt::format("{}: {}{} packed in {}, ratio {:.2f}\n{} on {}: {}; {:.2f} s in all\n",
                     printable(output), contents, bytes_text(totals.unpacked_bytes),
                     bytes_text(totals.packed_bytes),
                     ratio_of(totals.unpacked_bytes, totals.packed_bytes),
                     codec == Codec::frame ? "frame codec" : to_string(codec),
                     device_name(totals.on_gpu, gpu), times, total_ms / 1000);
}

Json PackReport::json() const {
  const bool uniform = picture && !mixed;
  return Json::object(
      {{"input", input},
       {"output", output},
       {"codec", to_string(codec)},
       {"device", device_name(totals.on_gpu, gpu)},
       {"frames", frames},
       {"width", uniform ? Json(picture->width) : Json()},
       {"height", uniform ? Json(picture->height) : Json()},
       {"format", uniform ? Json(to_string(picture->format)) : Json()},
       {"bits", uniform && picture->bits != 0 ? Json(picture->bits) : Json()},
       {"unpacked_bytes", totals.unpacked_bytes},
       {"packed_bytes", totals.packed_bytes},
       {"ratio", Json::rounded(ratio_of(totals.unpacked_bytes, totals.packed_bytes), 4)},
       {"codec_ms", optional_ms(totals.codec_ms)},
       {"transfer_ms", optional_ms(totals.transfer_ms)},
       {"disk_ms", optional_ms(totals.disk_ms)},
       {"decode_ms", optional_ms(decode_ms)},
       {"verify_ms", optional_ms(verify_ms)},
       {"total_ms", optional_ms(total_ms)}});
}

std::string device_name(bool on_gpu, int gpu) {
  return on_gpu ? fmt::format("cuda:{}", gpu) : "cpu";
}

double ratio_of(std::int64_t unpacked_bytes, std::int64_t packed_bytes) {
  return static_cast<double>(unpacked_bytes) /
         static_cast<double>(std::max<std::int64_t>(packed_bytes, 1));
}

void show_progress(Console& console, std::string_view verb, std::optional<double> share,
                   std::int64_t bytes, double seconds) {
  const auto rate = static_cast<std::int64_t>(static_cast<double>(bytes) / std::max(seconds, 1e-3));
  console.progress(fmt::format("{}: {}{} at {}/s", verb,
                               share ? fmt::format("{:.0f}%, ", 100 * *share) : "",
                               bytes_text(bytes), bytes_text(rate)));
}

void publish(const std::string& text, const Json& json, const CommonOptions& options,
             bool output_is_taken, Console& console) {
  console.progress("");
  if (options.quiet() && !options.json) return;
  const std::string report = options.json ? json.line() : text;
  if (output_is_taken) return console.print(report);
  Output().write(report);
}

}  // namespace framewell::cli
