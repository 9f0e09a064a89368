#include "cli/run/process.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <cstdlib>
#include <thread>

#include "cli/load.hpp"
#include "cli/status.hpp"

namespace framewell::cli {
namespace {

// For the standard streams, the model and the GPU's driver.
constexpr rlim_t other_open_files = 64;
/// For videos to be closed after the GPU is lost.
constexpr std::chrono::seconds last_seconds{3};

// An NVDEC decoder takes some 32 MB of heap on its source's thread. By default glibc keeps that
// in each thread's arena once it is freed, which looks like a leak as cameras come and go.
void give_freed_heap_back() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
}

}  // namespace

// The usual soft limit of 1,024 descriptors is too few for as many sources.
void allow_open_files(std::uint64_t count, std::string_view remedy) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const rlim_t needed = other_open_files + count;
  if (needed > limit.rlim_max) {
    fail(ErrorCode::limit_exceeded,
         "this run may need {} open files, and the system allows {}; raise `ulimit -n`, or {}",
         needed, limit.rlim_max, remedy);
  }
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Runtime start_planned_runtime(Plan& plan, Console& console) {
  std::vector<ModelOptions> models{plan.other_models};
  for (auto& [name, model] : plan.pipeline.models) {
    show_warmup(model.options, console);
    models.push_back(model.options);
  }
  Runtime runtime = start_runtime(plan.runtime, models, console);
  if (runtime.devices().front().gpu != Location::host) give_freed_heap_back();
  return runtime;
}

Error loss_of(const Runtime& runtime) {
  std::string why = "a GPU was lost";
  for (const DeviceHealth& device : runtime.health().devices) {
    if (!device.lost.empty()) why = device.lost;
  }
  return {ErrorCode::device_lost, why};
}

// A dead driver, a stuck reader or a reload can hold up any wait, and a supervisor must not be.
// The thread is detached, so that it also bounds the destructors.
void exit_soon() {
  std::thread([] {
    std::this_thread::sleep_for(last_seconds);
    std::_Exit(static_cast<int>(ExitStatus::gpu_lost));
  }).detach();
}

}  // namespace framewell::cli
