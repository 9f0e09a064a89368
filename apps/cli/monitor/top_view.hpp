#pragma once

#include "cli/monitor/history.hpp"
#include "cli/monitor/terminal.hpp"

namespace framewell::cli {

/// Lays the history out for a terminal of any size, and keeps the order that the user chose.
class TopView {
 public:
  /// Takes what the keyboard sent. Returns false if that asks to quit.
  bool press(std::string_view keys);
  std::vector<Line> lay_out(const History& history, TerminalSize size);

 private:
  std::vector<const History::Process*> sorted(const History& history) const;
  Line heading(int columns) const;

  char order_ = 'm';  ///< The key that chose it.
  bool reversed_ = false;
  int first_shown_ = 0;
  int furthest_ = 0;  ///< That it can scroll to.
  int page_ = 1;
};

}  // namespace framewell::cli
