#include <unistd.h>

#include <array>

#include "cli/monitor/commands.hpp"
#include "cli/monitor/signals.hpp"
#include "cli/monitor/top_view.hpp"

namespace framewell::cli {

ExitStatus top_command(const TopOptions& options, Console& /*console*/) {
  const Signals signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
  const Monitor monitor;
  Screen screen;
  History history;
  TopView view;
  for (auto due = Signals::Clock::now(), start = due;;) {
    if (const auto now = Signals::Clock::now(); now >= due) {
      history.add(Seconds(now - start).count(), monitor.snapshot());
      due = next_turn(due, options.interval);
    }
    const TerminalSize size = terminal_size();
    screen.draw(view.lay_out(history, size), size);

    const Signals::Wake wake = signals.wait(due, STDIN_FILENO);
    if (wake.signal == SIGTSTP) {
      screen.suspend();
    } else if (wake.signal != 0 && wake.signal != SIGWINCH) {
      return ExitStatus::done;
    } else if (wake.input) {
      std::array<char, 4096> keys{};
      const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
      if (count <= 0 || !view.press(std::string_view(keys.data(), count))) return ExitStatus::done;
    }
  }
}

}  // namespace framewell::cli
