#include "engine/hardware.hpp"

#include <charconv>

#include "backend/cuda_loader.hpp"
#include "core/fail.hpp"
#include "engine/opened_gpus.hpp"

namespace framewell {
namespace {

constexpr std::size_t most_gpus = 64;

std::vector<int> ordinals_of(std::string_view devices) {
  if (devices == "auto" || devices == "cuda") return {0};
  constexpr std::string_view prefix = "cuda:";
  std::vector<int> ordinals;
  const char* const end = devices.data() + devices.size();
  const char* next = devices.starts_with(prefix) ? devices.data() + prefix.size() : end;
  while (next != end && ordinals.size() < most_gpus) {
    int ordinal = -1;
    next = std::from_chars(next, end, ordinal).ptr;
    if (ordinal < 0) break;
    ordinals.push_back(ordinal);
    if (next == end) return ordinals;
    if (*next++ != ',') break;
  }
  fail(ErrorCode::invalid_argument,
       "unknown device '{}'; choose auto, cpu, cuda, cuda:N, or several as in cuda:0,1", devices);
}

}  // namespace

Hardware open_hardware(const std::string& devices, const std::shared_ptr<Ledger>& ledger,
                       const Log& log, bool pin_threads) {
  Hardware hardware{.host = make_host_device(ledger), .automatic = devices == "auto"};
  if (devices == "cpu") return hardware;
  const std::vector<int> ordinals = ordinals_of(devices);
  try {
    const CudaModule& cuda = load_cuda_module();
    for (const int ordinal : ordinals) {
      const auto gpu = OpenedGpus::of_process().open(cuda, ordinal, ledger, pin_threads, log);
      hardware.gpus.push_back(
          {gpu, cuda.make_backend(gpu, log), cuda.uuid_of(ordinal), cuda.make_codec_kit(gpu, log)});
    }
  } catch (const Error& error) {
    if (!hardware.automatic) throw;
    hardware.why_no_gpu = error.what();
    log.warning("running on the CPU: {}", error.what());
  }
  return hardware;
}

}  // namespace framewell
