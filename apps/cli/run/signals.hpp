#pragma once

namespace framewell::cli {

/// From here on, SIGHUP asks for a reload. When the terminal closes it still interrupts, except
/// under nohup.
void catch_hangups();
/// From here on, SIGINT and SIGTERM only set interrupted(). After that, they end the process.
void catch_interrupts();
/// From here on, SIGUSR1 asks for clips.
void catch_clip_requests();

bool interrupted() noexcept;
/// Whether a reload was asked for since the last call.
bool take_reload_request() noexcept;
bool take_clip_request() noexcept;

}  // namespace framewell::cli
