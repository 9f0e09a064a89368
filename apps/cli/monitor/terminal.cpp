#include "cli/monitor/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A job in the background stops here, before it has touched the terminal. No signal is held back
/// meanwhile, so that the job can be killed.
void wait_for_foreground(bool stop_first) {
  sigset_t none;
  sigset_t held;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, &held);
  if (stop_first) std::raise(SIGSTOP);
  tcdrain(STDIN_FILENO);
  pthread_sigmask(SIG_SETMASK, &held, nullptr);
}

}  // namespace

TerminalSize terminal_size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
    return {};
  return {size.ws_col, size.ws_row};
}

bool wants_styles() { return variable("NO_COLOR").empty() && variable("TERM") != "dumb"; }

Screen::Screen() {
  if (!output_.is_terminal() || isatty(STDIN_FILENO) == 0 || variable("TERM") == "dumb") {
    refuse("top needs a terminal; `framewell gpus --watch` writes to a file or pipe");
  }
  wait_for_foreground(false);
  tcgetattr(STDIN_FILENO, &found_);
  enter();
}

Screen::~Screen() { leave(); }

void Screen::draw(const std::vector<Line>& lines, TerminalSize size) {
  // Each row is put in its place, so that a resize meanwhile scrolls nothing.
  std::string text;
  for (int row = 0; row < size.rows; ++row) {
    text += fmt::format("\x1b[{}H", row + 1);
    const bool filled = row < std::ssize(lines);
    if (filled) text += lines[row].text(size.columns, wants_styles());
    // In the last column, erasing would take the character there.
    if (!filled || lines[row].width() != size.columns) text += "\x1b[K";
  }
  output_.write(text);
}

void Screen::suspend() {
  leave();
  wait_for_foreground(true);
  enter();
}

void Screen::enter() {
  // The other screen, no cursor, and no wrapping.
  output_.write("\x1b[?1049h\x1b[?25l\x1b[?7l");
  termios keys = found_;
  keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  keys.c_cc[VMIN] = 1;
  keys.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

void Screen::leave() noexcept {
  tcsetattr(STDIN_FILENO, TCSANOW, &found_);
  try {
    output_.write("\x1b[?7h\x1b[?25h\x1b[?1049l");
  } catch (const std::exception&) {
    // The terminal has been closed.
  }
}

}  // namespace framewell::cli
