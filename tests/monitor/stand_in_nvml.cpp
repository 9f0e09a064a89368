// Built as libnvidia-ml.so.1. It plays the machine that the file named by STAND_IN_NVML describes,
// which it reads again at each call, and notes its loads, starts and shutdowns in that name +
// ".log".
//
// Each line is a key and its words. The keys of a GPU begin with its index, and those of a MIG
// instance with 100 + its place. A query whose key is missing is "not supported".
//
//   gpus 1                        0.memory TOTAL RESERVED USED
//   0.Compute PID BYTES INSTANCE  for each process; also Graphics and MPSCompute
//   nvmlInit_v2 18                any function's name: it fails with this status

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#pragma GCC visibility push(default)
#include <nvml.h>
#pragma GCC visibility pop

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Numbers = std::vector<unsigned long long>;

constexpr int first_instance = 100;
std::atomic<int> starts = 0;

std::string scene() {
  const char* path = std::getenv("STAND_IN_NVML");
  return path != nullptr ? path : "/dev/null";
}

void note(const std::string& event) {
  if (scene() != "/dev/null") std::ofstream(scene() + ".log", std::ios::app) << event + '\n';
}

[[gnu::constructor]] void note_loading() { note("load"); }

/// The last line with this key wins.
std::optional<std::string> text_at(const std::string& key) {
  std::optional<std::string> text;
  std::ifstream file(scene());
  for (std::string line; std::getline(file, line);) {
    if (line == key) text = "";
    if (line.starts_with(key + ' ')) text = line.substr(key.size() + 1);
  }
  return text;
}

Numbers numbers_at(const std::string& key) {
  Numbers numbers;
  std::istringstream words(text_at(key).value_or(""));
  for (unsigned long long number = 0; words >> number;) numbers.push_back(number);
  return numbers;
}

nvmlDevice_t handle(std::uintptr_t index) { return reinterpret_cast<nvmlDevice_t>(index + 1); }

std::string key(nvmlDevice_t device, const std::string& name) {
  return std::to_string(reinterpret_cast<std::uintptr_t>(device) - 1) + '.' + name;
}

nvmlReturn_t refusal(const std::string& function) {
  const Numbers status = numbers_at(function);
  return status.empty() ? NVML_SUCCESS : static_cast<nvmlReturn_t>(status[0]);
}

nvmlReturn_t check_call(const std::string& function, nvmlDevice_t device) {
  if (starts == 0) return NVML_ERROR_UNINITIALIZED;
  const nvmlReturn_t status = refusal(function);
  return status != NVML_SUCCESS ? status : refusal(key(device, function));
}

#define CHECK_CALL(device) \
  if (const nvmlReturn_t status = check_call(__func__, device)) return status

template <typename... Number>
nvmlReturn_t give(const std::string& name, Number*... to) {
  const Numbers numbers = numbers_at(name);
  if (numbers.size() < sizeof...(to)) return NVML_ERROR_NOT_SUPPORTED;
  std::size_t next = 0;
  ((*to = static_cast<Number>(numbers[next++])), ...);
  return NVML_SUCCESS;
}

nvmlReturn_t give_text(const std::string& name, char* to, unsigned size) {
  const auto text = text_at(name);
  if (text) std::snprintf(to, size, "%s", text->c_str());
  return text ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

struct EarlyR535Record {
  nvmlProcessInfo_v2_t head;
  unsigned long long protected_memory;
};

template <typename Record>
nvmlReturn_t give_processes(const std::string& name, unsigned* count, Record* to) {
  Numbers numbers = numbers_at(name);
  // With "NAME.arrivals N", N processes start after each answer that the room is too small.
  thread_local unsigned arrived = 0;
  for (unsigned i = 0; i < arrived; ++i) numbers.insert(numbers.end(), {9'000'000 + i, 1, ~0U});
  const unsigned room = *count;
  *count = numbers.size() / 3;
  if (room < *count) {
    for (const auto more : numbers_at(name + ".arrivals")) arrived += more;
    return NVML_ERROR_INSUFFICIENT_SIZE;
  }
  arrived = 0;
  for (unsigned i = 0; i < *count; ++i) {
    const nvmlProcessInfo_v2_t info{static_cast<unsigned>(numbers[3 * i]), numbers[3 * i + 1],
                                    static_cast<unsigned>(numbers[3 * i + 2]), 0};
    if constexpr (std::is_same_v<Record, nvmlProcessInfo_v1_t>) {
      to[i] = {info.pid, info.usedGpuMemory};
    } else {
      to[i] = Record{info};
    }
  }
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIMPLE(function, name, Type)                     \
  nvmlReturn_t function(nvmlDevice_t device, Type* to) { \
    CHECK_CALL(device);                                  \
    return give(key(device, name), to);                  \
  }
#define PAIR(function, name)                                                      \
  nvmlReturn_t function(nvmlDevice_t device, unsigned* first, unsigned* second) { \
    CHECK_CALL(device);                                                           \
    *second = 0;                                                                  \
    return give(key(device, name), first);                                        \
  }
#define TEXT(function, name)                                            \
  nvmlReturn_t function(nvmlDevice_t device, char* to, unsigned size) { \
    CHECK_CALL(device);                                                 \
    return give_text(key(device, name), to, size);                      \
  }
#define LIST(list, version, Record)                                                           \
  nvmlReturn_t nvmlDeviceGet##list##RunningProcesses##version(nvmlDevice_t device,            \
                                                              unsigned* count, Record* to) {  \
    CHECK_CALL(device);                                                                       \
    if (!text_at("wide_records")) return give_processes(key(device, #list), count, to);       \
    return give_processes(key(device, #list), count, reinterpret_cast<EarlyR535Record*>(to)); \
  }

// NOLINTEND(bugprone-macro-parentheses)

SIMPLE(nvmlDeviceGetPowerUsage, "milliwatts", unsigned)
SIMPLE(nvmlDeviceGetEnforcedPowerLimit, "milliwatts_limit", unsigned)
SIMPLE(nvmlDeviceGetCurrentClocksEventReasons, "reasons", unsigned long long)
SIMPLE(nvmlDeviceGetMaxMigDeviceCount, "places", unsigned)
SIMPLE(nvmlDeviceGetGpuInstanceId, "id", unsigned)
PAIR(nvmlDeviceGetDecoderUtilization, "decoder")
PAIR(nvmlDeviceGetEncoderUtilization, "encoder")
PAIR(nvmlDeviceGetMigMode, "mig")
TEXT(nvmlDeviceGetName, "name")
TEXT(nvmlDeviceGetUUID, "uuid")
LIST(Compute, _v3, nvmlProcessInfo_v2_t)
LIST(Compute, _v2, nvmlProcessInfo_v2_t)
LIST(Compute, , nvmlProcessInfo_v1_t)
LIST(Graphics, _v3, nvmlProcessInfo_v2_t)
LIST(MPSCompute, _v2, nvmlProcessInfo_v2_t)

nvmlReturn_t nvmlInit_v2() {
  if (const nvmlReturn_t status = refusal(__func__)) return status;
  ++starts;
  note("start");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown() {
  --starts;
  note("shutdown");
  return NVML_SUCCESS;
}

const char* nvmlErrorString(nvmlReturn_t status) {
  return status == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* to, unsigned size) {
  return give_text("driver", to, size);
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  CHECK_CALL(nullptr);
  return give("gpus", count);
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  CHECK_CALL(handle(index));
  *device = handle(index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  CHECK_CALL(nullptr);
  for (const int index : {0, 1, 2, first_instance, first_instance + 1, first_instance + 2}) {
    *device = handle(index);
    if (text_at(key(*device, "uuid")) == uuid) return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t gpu, unsigned place,
                                                 nvmlDevice_t* instance) {
  CHECK_CALL(gpu);
  *instance = handle(first_instance + place);
  return text_at(key(*instance, "id")) ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t instance,
                                                          nvmlDevice_t* gpu) {
  CHECK_CALL(instance);
  *gpu = handle(0);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* to) {
  CHECK_CALL(device);
  if (to->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  const nvmlReturn_t status = give(key(device, "memory"), &to->total, &to->reserved, &to->used);
  to->free = to->used == ~0ULL ? ~0ULL : to->total - to->reserved - to->used;
  return status;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* to) {
  CHECK_CALL(device);
  unsigned long long reserved = 0;
  const nvmlReturn_t status = give(key(device, "memory"), &to->total, &reserved, &to->used);
  to->used += reserved;
  to->free = to->total - to->used;
  return status;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* to) {
  CHECK_CALL(device);
  return give(key(device, "use"), &to->gpu, &to->memory);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t /*sensor*/,
                                      unsigned* to) {
  CHECK_CALL(device);
  return give(key(device, "celsius"), to);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* to) {
  CHECK_CALL(device);
  return give(key(device, type == NVML_CLOCK_MEM ? "memory_clock" : "core_clock"), to);
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned size, unsigned long* mask) {
  CHECK_CALL(device);
  if (!text_at(key(device, "cpus"))) return NVML_ERROR_NOT_SUPPORTED;
  for (const auto cpu : numbers_at(key(device, "cpus"))) {
    if (cpu / 64 < size) mask[cpu / 64] |= 1UL << cpu % 64;
  }
  return NVML_SUCCESS;
}

// 0.samples PID TIME CORES MEMORY ENCODER DECODER, for each sample.
nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device,
                                             nvmlProcessUtilizationSample_t* to, unsigned* count,
                                             unsigned long long /*since*/) {
  CHECK_CALL(device);
  const Numbers numbers = numbers_at(key(device, "samples"));
  const auto at = [&](std::size_t i) { return static_cast<unsigned>(numbers[i]); };
  *count = numbers.size() / 6;
  for (std::size_t i = 0; i + 6 <= numbers.size(); i += 6) {
    *to++ = {at(i), at(i + 1), at(i + 2), at(i + 3), at(i + 4), at(i + 5)};
  }
  return numbers.empty() ? NVML_ERROR_NOT_FOUND : NVML_SUCCESS;
}
