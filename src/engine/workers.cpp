#include "engine/workers.hpp"

#include <algorithm>

#include "core/os.hpp"

namespace framewell {

Workers::Workers(std::shared_ptr<Dispatcher> dispatcher, int compilers,
                 const std::vector<int>& cpus)
    : dispatcher_(std::move(dispatcher)) {
  try {
    for (int slot = 0; slot < slots; ++slot) {
      threads_.emplace_back([shared = dispatcher_, slot, cpus] {
        os::pin_thread(cpus);
        os::name_thread("fw-slot-" + std::to_string(slot));
        shared->serve(slot);
      });
    }
    threads_.emplace_back([shared = dispatcher_, cpus] {
      os::pin_thread(cpus);
      os::name_thread("fw-deadlines");
      shared->watch();
    });
    for (int index = 0; index < compilers; ++index) {
      threads_.emplace_back([shared = dispatcher_] {
        os::name_thread("fw-compile");
        shared->compile();
      });
    }
  } catch (...) {
    stop(false);
    throw;
  }
}

bool Workers::is_this_thread() const {
  return std::ranges::any_of(threads_, [](const std::thread& thread) {
    return thread.get_id() == std::this_thread::get_id();
  });
}

void Workers::stop(bool in_callback) {
  dispatcher_->close();
  for (std::thread& thread : threads_) in_callback ? thread.detach() : thread.join();
  threads_.clear();
}

}  // namespace framewell
