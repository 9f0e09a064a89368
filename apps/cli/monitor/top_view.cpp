#include "cli/monitor/top_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "cli/io/text.hpp"
#include "cli/monitor/figures.hpp"

namespace framewell::cli {
namespace {

using Row = History::Process;

struct Column {
  std::string_view title;
  char key;  ///< That sorts by it.
  int width;
  int needs;  ///< The narrowest terminal that shows it.
  std::string (*text)(const Row&);
};

constexpr std::array<Column, 7> process_columns{{
    {"GPU", 0, 3, 60, [](const Row& row) { return std::to_string(row.gpu); }},
    {"PID", 'p', 7, 0, [](const Row& row) { return std::to_string(row.now.id); }},
    {"USER", 'u', 8, 76,
     [](const Row& row) {
       return Line().add(printable(row.now.user.value_or("n/a"))).text(8, false);
     }},
    {"MEMORY", 'm', 10, 0, [](const Row& row) { return amount_text(row.now.memory); }},
    {"GROWTH", 'g', 15, 60,
     [](const Row& row) { return row.growth > 0 ? rate_text(row.growth) : ""; }},
    {"CORES", 'c', 6, 44, [](const Row& row) { return percent_text(row.now.use.cores); }},
    {"DEC", 0, 4, 96, [](const Row& row) { return percent_text(row.now.use.decoder); }},
}};

Line process_line(const Row& row, int columns) {
  const Style style = row.growth > 0 ? Style::red : Style::plain;
  Line line;
  line.add(row.growth > 0 ? "▲" : " ", style);
  for (const Column& column : process_columns) {
    if (columns >= column.needs) line.right(column.text(row), column.width, style).add(" ");
  }
  add_identity(line.add(" "), row.now);
  return line;
}

/// One of the `height` rows of a graph, counted from the bottom, with the latest sample last.
std::string graph_row(const std::vector<double>& shares, int width, int row, int height) {
  constexpr std::array<std::string_view, 9> blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (auto at = std::ssize(shares) - width; at < std::ssize(shares); ++at) {
    const bool known = at >= 0 && shares[at] >= 0;
    // Zero shows as a thin line, so that it differs from no figure.
    const int eighths = known ? std::max<int>(1, std::lround(shares[at] * height * 8)) : 0;
    text += blocks.at(std::clamp(eighths - row * 8, 0, 8));
  }
  return text;
}

void add_graphs(std::vector<Line>& lines, const History::Gpu& gpu, int columns, int height) {
  const int width = std::min<int>((columns - 5) / 2, History::samples_kept);
  for (int row = height - 1; row >= 0; --row) {
    Line& line = lines.emplace_back().add(" │", Style::dim);
    line.add(graph_row(gpu.memory, width, row, height), Style::green).add(" │", Style::dim);
    line.add(graph_row(gpu.cores, width, row, height), Style::cyan);
  }
  Line& axis = lines.emplace_back();
  for (const std::string_view title : {" memory used, 0-100% ", " cores, 0-100% "}) {
    axis.add(fmt::format(" └─{}{}", title, repeated("─", width - 1 - width_of(title))), Style::dim);
  }
}

/// With as much as `rows` allow: graphs, or figures alone, or a line for each GPU.
std::vector<Line> gpu_panels(const History& history, int columns, int rows) {
  const std::vector<GpuStatus>& gpus = history.now().gpus;
  if (gpus.empty()) return {Line().add("The NVIDIA driver sees no GPU.")};
  const auto warn = [&](Line& line, const GpuStatus& gpu) {
    const auto left = history.gpu(gpu.index).seconds_until_full;
    if (left) line.add(fmt::format("full in {} ", duration_text(*left)), Style::red);
  };
  std::vector<std::vector<Line>> panels;
  int spare = rows;
  for (const GpuStatus& gpu : gpus) {
    panels.push_back(gpu_lines(gpu, columns));
    if (history.gpu(gpu.index).seconds_until_full) {
      warn(panels.back().emplace_back().add("  ▲ at this rate, ", Style::red), gpu);
    }
    spare -= std::ssize(panels.back());
  }
  const int height = columns < 50 ? 0 : std::min<int>(8, spare / std::ssize(gpus) - 2);
  std::vector<Line> lines;
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (spare < 0) {
      warn(lines.emplace_back(brief_gpu_line(gpus[i], columns - 16)).add(" "), gpus[i]);
      continue;
    }
    lines.insert(lines.end(), panels[i].begin(), panels[i].end());
    if (height < 1) continue;
    add_graphs(lines, history.gpu(gpus[i].index), columns, height);
    lines.emplace_back();
  }
  return lines;
}

}  // namespace

bool TopView::press(std::string_view keys) {
  for (; !keys.empty(); keys.remove_prefix(1)) {
    if (keys.starts_with("\x1b[") || keys.starts_with("\x1bO")) {
      // A special key's code ends with a letter or a tilde, which must not count as a key.
      const std::size_t end = std::min(keys.find_first_not_of("0123456789;", 2), keys.size() - 1);
      const std::string_view code = keys.substr(2, end - 1);
      first_shown_ += code == "A"    ? -1
                      : code == "B"  ? 1
                      : code == "5~" ? -page_
                      : code == "6~" ? page_
                                     : 0;
      first_shown_ = std::clamp(first_shown_, 0, furthest_);
      keys.remove_prefix(end);
    } else if (keys[0] == 'q') {
      return false;
    } else if (std::string_view("pumgcn").find(keys[0]) != std::string_view::npos) {
      reversed_ = keys[0] == order_ && !reversed_;
      order_ = keys[0];
      first_shown_ = 0;
    }
  }
  return true;
}

std::vector<const Row*> TopView::sorted(const History& history) const {
  std::vector<const Row*> rows;
  for (const Row& row : history.processes()) rows.push_back(&row);
  std::ranges::stable_sort(rows, [this](const Row* a, const Row* b) {
    if (reversed_) std::swap(a, b);
    switch (order_) {
      case 'p':
        return a->now.id < b->now.id;
      case 'u':
        return a->now.user < b->now.user;
      case 'n':
        return a->now.command < b->now.command;
      case 'g':
        return a->growth > b->growth;
      case 'c':
        return a->now.use.cores > b->now.use.cores;
      default:
        return a->now.memory > b->now.memory;
    }
  });
  return rows;
}

Line TopView::heading(int columns) const {
  const bool ascending = (order_ == 'p' || order_ == 'u' || order_ == 'n') != reversed_;
  const auto title = [&](std::string_view name, char key) {
    return fmt::format("{}{}", key != order_ ? "" : ascending ? "↑" : "↓", name);
  };
  Line line;
  line.add(" ", Style::inverse);
  for (const Column& column : process_columns) {
    if (columns < column.needs) continue;
    line.right(title(column.title, column.key) + ' ', column.width + 1, Style::inverse);
  }
  return line.left(' ' + title("COMMAND", 'n'), columns - line.width(), Style::inverse);
}

std::vector<Line> TopView::lay_out(const History& history, TerminalSize size) {
  const std::vector<const Row*> rows = sorted(history);
  const int count = static_cast<int>(rows.size());
  const int footer = size.rows >= 8 ? 1 : 0;
  // The list may claim a third of the screen from the GPUs, and gets whatever they leave.
  const int claimed = 1 + footer + std::min(std::max(count, 4), size.rows / 3);
  std::vector<Line> lines = gpu_panels(history, size.columns, size.rows - claimed);

  page_ = std::max<int>(0, size.rows - std::ssize(lines) - 1 - footer);
  if (page_ == 0) return lines;
  furthest_ = std::max(0, count - page_);
  first_shown_ = std::min(first_shown_, furthest_);
  const int end = std::min(count, first_shown_ + page_);
  lines.push_back(heading(size.columns));
  for (int i = first_shown_; i < end; ++i) lines.push_back(process_line(*rows[i], size.columns));
  if (footer == 0) return lines;

  lines.resize(size.rows);
  Line& keys = lines.back();
  if (count > page_) keys.add(fmt::format("↑↓ {}-{} of {}  ", first_shown_ + 1, end, count));
  keys.add("q", Style::bold).add("uit  sort by", Style::dim);
  for (const std::string_view word : {"memory", "growth", "cores", "pid", "user", "name"}) {
    keys.add(" ").add(word.substr(0, 1), Style::bold).add(word.substr(1), Style::dim);
  }
  return lines;
}

}  // namespace framewell::cli
