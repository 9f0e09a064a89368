#include "engine/hardware.hpp"

#include <charconv>

#include "backend/cuda_loader.hpp"
#include "core/fail.hpp"
#include "engine/opened_gpus.hpp"

namespace framewell {
namespace {

int ordinal_of(std::string_view devices) {
  if (devices == "auto" || devices == "cuda") return 0;
  constexpr std::string_view prefix = "cuda:";
  if (devices.starts_with(prefix)) {
    int ordinal = -1;
    const char* end = devices.data() + devices.size();
    const char* rest = std::from_chars(devices.data() + prefix.size(), end, ordinal).ptr;
    if (ordinal >= 0 && rest == end) return ordinal;
    if (ordinal >= 0 && *rest == ',') {
      fail(ErrorCode::unsupported,
           "'{}' names several GPUs, and a runtime uses one; start one for each, as in cuda:{}",
           devices, ordinal);
    }
  }
  fail(ErrorCode::invalid_argument, "unknown device '{}'; choose auto, cpu, cuda or cuda:N",
       devices);
}

}  // namespace

Hardware open_hardware(const std::string& devices, const std::shared_ptr<Ledger>& ledger,
                       const Log& log, bool pin_threads) {
  Hardware hardware{.host = make_host_device(ledger), .automatic = devices == "auto"};
  if (devices == "cpu") return hardware;
  const int ordinal = ordinal_of(devices);
  try {
    const CudaModule& cuda = load_cuda_module();
    hardware.gpu = OpenedGpus::of_process().open(cuda, ordinal, ledger, pin_threads, log);
    hardware.cuda = cuda.make_backend(hardware.gpu, log);
  } catch (const Error& error) {
    if (!hardware.automatic) throw;
    hardware.why_no_gpu = error.what();
    log.warning("running on the CPU: {}", error.what());
  }
  return hardware;
}

}  // namespace framewell
