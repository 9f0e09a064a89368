#pragma once

#include "cli/serve/options.hpp"

/// The server's options, from the command's.
namespace framewell::cli {

server::ListenerOptions listener_options(const ServeOptions& options);
/// Its pipeline has every --model, whether or not a stage uses it.
Plan plan_serving(const ServeOptions& options, Console& console);
server::ServerOptions server_options(const Plan& plan, const ServeOptions& options,
                                     Console& console);

}  // namespace framewell::cli
