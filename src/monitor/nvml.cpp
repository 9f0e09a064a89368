#include "monitor/nvml.hpp"

#include "core/fail.hpp"

namespace framewell::monitor {
namespace {

constexpr ErrorCode unavailable = ErrorCode::device_unavailable;

void* open_nvml() {
  try {
    return os::open_library("libnvidia-ml.so.1", unavailable);
  } catch (const Error& error) {
    fail(unavailable,
         "no NVIDIA driver was found; install one, or in a container pass the GPU in ({})",
         error.what());
  }
}

}  // namespace

Nvml::Nvml() : library_(open_nvml()) {
  switch (const nvmlReturn_t status = call<decltype(nvmlInit_v2)>("nvmlInit_v2")) {
    case NVML_SUCCESS:
      break;
    case NVML_ERROR_DRIVER_NOT_LOADED:
      fail(unavailable, "the NVIDIA driver is installed, but its kernel module is not loaded");
    case NVML_ERROR_LIB_RM_VERSION_MISMATCH:
      fail(unavailable,
           "NVIDIA's kernel module and libnvidia-ml.so.1 differ in version; a reboot after a "
           "driver update mends that");
    default:
      fail(unavailable, "NVIDIA's management library does not start: {}", explain(status));
  }
  try {
    driver_ = read_text([this](char* text, unsigned size) {
      return FRAMEWELL_NVML(*this, nvmlSystemGetDriverVersion, text, size);
    });
  } catch (const std::bad_alloc&) {
    // Leaving by an exception would leave NVML started.
    driver_.reset();
  }
}

Nvml::~Nvml() { call<decltype(nvmlShutdown)>("nvmlShutdown"); }

std::string Nvml::explain(nvmlReturn_t status) const {
  auto* describe =
      reinterpret_cast<decltype(&nvmlErrorString)>(os::find_symbol(library_, "nvmlErrorString"));
  const char* text = describe != nullptr ? describe(status) : nullptr;
  return text != nullptr ? text : fmt::format("error {}", static_cast<int>(status));
}

std::optional<std::int64_t> byte_count(unsigned long long bytes) {
  // Far past any memory, yet small enough to add up.
  if (bytes >= 1ULL << 50) return std::nullopt;
  return static_cast<std::int64_t>(bytes);
}

std::optional<int> percentage(unsigned value) {
  return value <= 100 ? std::optional<int>(value) : std::nullopt;
}

}  // namespace framewell::monitor
