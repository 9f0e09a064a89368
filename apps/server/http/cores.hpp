#pragma once

#include <sched.h>

namespace framewell::server {

/// Those that the process may run on.
inline int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace framewell::server
