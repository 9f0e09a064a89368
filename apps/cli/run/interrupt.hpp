#pragma once

namespace framewell::cli {

/// From here on, SIGINT, SIGTERM and SIGHUP only set interrupted(). After that, SIGINT and SIGTERM
/// end the process.
void catch_interrupts();

bool interrupted() noexcept;

}  // namespace framewell::cli
