#include "cli/monitor/watch_report.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "cli/monitor/figures.hpp"

namespace framewell::cli {
namespace {

std::string verdict(const Series& series) {
  if (series.empty()) return "n/a";
  const Sample peak = series.peak();
  if (peak.bytes == 0) return "none";
  const Trend trend = series.trend();
  const std::string rate = rate_text(trend.bytes_per_second);
  const std::string text = fmt::format("peak {} after {}; ", bytes_text(std::llround(peak.bytes)),
                                       duration_text(peak.seconds));
  switch (trend.course) {
    case Course::too_short:
      return text + "too few samples for a trend";
    case Course::plateau:
      return text + "a plateau at " + bytes_text(std::llround(trend.bytes));
    case Course::growing:
      return text + "keeps growing, " + rate + ", which looks like a leak";
    case Course::unsettled:
      return text + "rose unevenly, " + rate + "; a longer run would tell more";
    case Course::falling:
      break;
  }
  return text + "falling, " + rate;
}

const char* gpu_title(const Watched& watched) {
  return watched.whole_gpus ? "all GPUs" : "GPU memory";
}

Json series_json(const Series& series) {
  if (series.empty()) return {};
  const Trend trend = series.trend();
  const bool judged = trend.course != Course::too_short;
  return Json::object(
      {{"peak_bytes", std::llround(series.peak().bytes)},
       {"peak_seconds", Json::rounded(series.peak().seconds, 3)},
       {"trend", to_string(trend.course)},
       {"level_bytes", judged ? Json(std::llround(trend.bytes)) : Json()},
       {"bytes_per_second", judged ? Json(std::llround(trend.bytes_per_second)) : Json()}});
}

/// Of printable text.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    // XML has no way to write these two.
    if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) {
      escaped += "\uFFFD";
      text.remove_prefix(2);
    } else if (text[0] == '&' || text[0] == '<' || text[0] == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(text[0]));
    } else {
      escaped += text[0];
    }
  }
  return escaped;
}

std::string svg_panel(const Series& series, std::string_view title, double seconds, int top,
                      std::string_view colour) {
  constexpr double left = 90;
  constexpr double width = 680;
  constexpr double height = 160;
  std::string svg =
      fmt::format(R"(<text x="{}" y="{}">{}: {}</text>)", left, top - 10, title, verdict(series));
  if (series.empty()) return svg + '\n';
  // A power of two gives round labels.
  const double most = std::exp2(std::ceil(std::log2(std::max(series.peak().bytes, 0x1p20))));
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double y = top + height * (1 - share);
    svg += fmt::format(
        R"(<path d="M{} {}h{}" stroke="#ddd"/><text x="{}" y="{}" text-anchor="end">{}</text>)",
        left, y, width, left - 8, y + 4, bytes_text(std::llround(most * share)));
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                       left + width * share, top + height + 18, duration_text(seconds * share));
  }
  // Along the highs and back along the lows, which part only where samples were merged.
  std::vector<Sample> outline = series.highs();
  outline.insert(outline.end(), series.lows().rbegin(), series.lows().rend());
  svg += fmt::format(
      "\n"
      R"(<polygon fill="{0}" stroke="{0}" stroke-width="2" stroke-linejoin="round" points=")",
      colour);
  for (const Sample& sample : outline) {
    svg += fmt::format("{:.1f},{:.1f} ", left + width * sample.seconds / seconds,
                       top + height * (1 - sample.bytes / most));
  }
  return svg + "\"/>\n";
}

}  // namespace

std::string watched_text(const Watched& watched) {
  const auto [status, signal] = watched.ending;
  std::string text =
      fmt::format("{} ended with status {}{} after {}\n  {:13}{}\n  {:13}{}\n",
                  command_text({watched.command.front()}), status,
                  signal != 0 ? fmt::format(" (signal {}, {})", signal, strsignal(signal)) : "",
                  duration_text(watched.seconds), gpu_title(watched), verdict(watched.gpu),
                  "host memory", verdict(watched.host));
  if (watched.whole_gpus) {
    text +=
        "The driver gives no figure for the command here, so the first line is the rise since "
        "the start, other programs' included.\n";
  }
  if (!watched.still_running.empty()) {
    text += fmt::format("It left these processes running, with their memory: {}.\n",
                        fmt::join(watched.still_running, ", "));
  }
  return text;
}

Json watched_json(const Watched& watched) {
  return Json::object(
      {{"command", Json::array(redacted_command(watched.command))},
       {"status", watched.ending.status},
       {"signal", watched.ending.signal != 0 ? Json(watched.ending.signal) : Json()},
       {"still_running", Json::array(watched.still_running)},
       {"seconds", Json::rounded(watched.seconds, 3)},
       {"gpu", series_json(watched.gpu)},
       {"gpu_includes_others", watched.whole_gpus},
       {"host", series_json(watched.host)}});
}

std::string watched_svg(const Watched& watched) {
  const std::string title = Line().add(command_text(watched.command)).text(80, false);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" width="800" height="500" font-family="sans-serif" font-size="13">)"
         "\n"
         R"(<rect width="800" height="500" fill="white"/><text x="90" y="26" font-weight="bold">)" +
         xml_text(title) + "</text>\n" +
         svg_panel(watched.gpu, gpu_title(watched), watched.seconds, 70, "#2a7d2e") +
         svg_panel(watched.host, "host memory", watched.seconds, 300, "#1f63b5") + "</svg>\n";
}

}  // namespace framewell::cli
