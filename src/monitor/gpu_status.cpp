#include "monitor/gpu_status.hpp"

#include <array>
#include <climits>

namespace framewell::monitor {
namespace {

/// The number that `fill(&number)` writes.
template <typename Fill>
std::optional<int> read_number(const Fill& fill) {
  unsigned number = 0;
  if (fill(&number) != NVML_SUCCESS || number > INT_MAX) return std::nullopt;
  return static_cast<int>(number);
}

#define FRAMEWELL_NUMBER(function, ...) \
  read_number([&](unsigned* number) { return FRAMEWELL_NVML(nvml, function, __VA_ARGS__, number); })
#define FRAMEWELL_TEXT(function, device)                       \
  read_text([&](char* text, unsigned size) {                   \
    return FRAMEWELL_NVML(nvml, function, device, text, size); \
  })

GpuMemory read_memory(const Nvml& nvml, nvmlDevice_t device) {
  nvmlMemory_v2_t split{.version = nvmlMemory_v2};
  const nvmlReturn_t status = FRAMEWELL_NVML(nvml, nvmlDeviceGetMemoryInfo_v2, device, &split);
  if (status == NVML_SUCCESS) {
    return {byte_count(split.total), byte_count(split.reserved), byte_count(split.used),
            byte_count(split.free)};
  }
  nvmlMemory_t whole{};
  if (FRAMEWELL_NVML(nvml, nvmlDeviceGetMemoryInfo, device, &whole) != NVML_SUCCESS) return {};
  GpuMemory memory{.total = byte_count(whole.total), .free = byte_count(whole.free)};
  // Drivers that have the newer call count their own reserve as used in the older one.
  if (status == NVML_ERROR_FUNCTION_NOT_FOUND) memory.used = byte_count(whole.used);
  return memory;
}

GpuUse read_use(const Nvml& nvml, nvmlDevice_t gpu) {
  GpuUse use;
  nvmlUtilization_t rates{};
  if (FRAMEWELL_NVML(nvml, nvmlDeviceGetUtilizationRates, gpu, &rates) == NVML_SUCCESS) {
    use.cores = percentage(rates.gpu);
    use.memory = percentage(rates.memory);
  }
  unsigned percent = 0;
  unsigned period = 0;
  if (FRAMEWELL_NVML(nvml, nvmlDeviceGetDecoderUtilization, gpu, &percent, &period) ==
      NVML_SUCCESS) {
    use.decoder = percentage(percent);
  }
  if (FRAMEWELL_NVML(nvml, nvmlDeviceGetEncoderUtilization, gpu, &percent, &period) ==
      NVML_SUCCESS) {
    use.encoder = percentage(percent);
  }
  return use;
}

std::optional<int> read_temperature(const Nvml& nvml, nvmlDevice_t gpu) {
  nvmlTemperature_t reading{.version = nvmlTemperature_v1, .sensorType = NVML_TEMPERATURE_GPU};
  if (FRAMEWELL_NVML(nvml, nvmlDeviceGetTemperatureV, gpu, &reading) == NVML_SUCCESS) {
    return reading.temperature;
  }
  // Spelled out, as newer headers deprecate the only call that older drivers have.
  using Older = nvmlReturn_t(nvmlDevice_t, nvmlTemperatureSensors_t, unsigned*);
  return read_number([&](unsigned* celsius) {
    return nvml.call<Older>("nvmlDeviceGetTemperature", gpu, NVML_TEMPERATURE_GPU, celsius);
  });
}

std::optional<std::vector<Slowdown>> read_slowdowns(const Nvml& nvml, nvmlDevice_t gpu) {
  using Reasons = decltype(nvmlDeviceGetCurrentClocksEventReasons);
  unsigned long long bits = 0;
  if (nvml.call<Reasons>("nvmlDeviceGetCurrentClocksEventReasons", gpu, &bits) != NVML_SUCCESS &&
      nvml.call<Reasons>("nvmlDeviceGetCurrentClocksThrottleReasons", gpu, &bits) != NVML_SUCCESS) {
    return std::nullopt;
  }
  // Being idle lowers the clocks too, but slows nothing down.
  constexpr std::array<std::pair<Slowdown, unsigned long long>, 6> masks{{
      {Slowdown::power_cap, nvmlClocksEventReasonSwPowerCap},
      {Slowdown::power_brake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown},
      {Slowdown::temperature,
       nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown},
      {Slowdown::hardware, nvmlClocksThrottleReasonHwSlowdown},
      {Slowdown::clock_setting,
       nvmlClocksEventReasonApplicationsClocksSetting | nvmlClocksEventReasonDisplayClockSetting},
      {Slowdown::sync_boost, nvmlClocksEventReasonSyncBoost},
  }};
  std::vector<Slowdown> reasons;
  for (const auto& [reason, mask] : masks) {
    if ((bits & mask) != 0) reasons.push_back(reason);
  }
  return reasons;
}

std::optional<double> as_watts(std::optional<int> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

bool is_partitioned(const Nvml& nvml, nvmlDevice_t gpu) {
  unsigned current = 0;
  unsigned pending = 0;
  return FRAMEWELL_NVML(nvml, nvmlDeviceGetMigMode, gpu, &current, &pending) == NVML_SUCCESS &&
         current == NVML_DEVICE_MIG_ENABLE;
}

}  // namespace

GpuStatus read_status(const Nvml& nvml, nvmlDevice_t gpu) {
  return {.name = FRAMEWELL_TEXT(nvmlDeviceGetName, gpu),
          .uuid = FRAMEWELL_TEXT(nvmlDeviceGetUUID, gpu),
          .memory = read_memory(nvml, gpu),
          .use = read_use(nvml, gpu),
          .celsius = read_temperature(nvml, gpu),
          .watts = as_watts(FRAMEWELL_NUMBER(nvmlDeviceGetPowerUsage, gpu)),
          .watts_limit = as_watts(FRAMEWELL_NUMBER(nvmlDeviceGetEnforcedPowerLimit, gpu)),
          .core_megahertz = FRAMEWELL_NUMBER(nvmlDeviceGetClockInfo, gpu, NVML_CLOCK_SM),
          .memory_megahertz = FRAMEWELL_NUMBER(nvmlDeviceGetClockInfo, gpu, NVML_CLOCK_MEM),
          .slowdowns = read_slowdowns(nvml, gpu),
          .mig = is_partitioned(nvml, gpu)};
}

std::vector<nvmlDevice_t> find_instances(const Nvml& nvml, nvmlDevice_t gpu) {
  std::vector<nvmlDevice_t> instances;
  const unsigned places = FRAMEWELL_NUMBER(nvmlDeviceGetMaxMigDeviceCount, gpu).value_or(0);
  for (unsigned place = 0; place < places; ++place) {
    nvmlDevice_t instance = nullptr;
    if (FRAMEWELL_NVML(nvml, nvmlDeviceGetMigDeviceHandleByIndex, gpu, place, &instance) ==
        NVML_SUCCESS) {
      instances.push_back(instance);
    }
  }
  return instances;
}

MigInstance read_instance(const Nvml& nvml, nvmlDevice_t instance) {
  return {.id = FRAMEWELL_NUMBER(nvmlDeviceGetGpuInstanceId, instance),
          .name = FRAMEWELL_TEXT(nvmlDeviceGetName, instance),
          .uuid = FRAMEWELL_TEXT(nvmlDeviceGetUUID, instance),
          .memory = read_memory(nvml, instance)};
}

}  // namespace framewell::monitor
