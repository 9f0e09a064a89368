#pragma once

#include <termios.h>

#include "cli/io/output.hpp"
#include "cli/monitor/line.hpp"

namespace framewell::cli {

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};

/// Of standard output.
TerminalSize terminal_size();
/// False under NO_COLOR, and on a terminal that has no styles.
bool wants_styles();

/// The whole terminal, with keys read as they are pressed. It is put back as it was found.
class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  void draw(const std::vector<Line>& lines, TerminalSize size);
  /// Stops the process as Ctrl-Z does, and returns when it is continued.
  void suspend();

 private:
  void enter();
  void leave() noexcept;

  Output output_;
  termios found_{};
};

}  // namespace framewell::cli
