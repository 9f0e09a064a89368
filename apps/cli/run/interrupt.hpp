#pragma once

namespace framewell::cli {

/// From here on, a first SIGINT or SIGTERM only sets interrupted(), and a second ends the process.
void catch_interrupts();

bool interrupted() noexcept;

}  // namespace framewell::cli
