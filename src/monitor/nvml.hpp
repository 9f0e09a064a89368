#pragma once

// Or the header would turn each old function's name into its newest version's.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/os.hpp"

/// Calls one of NVML's functions, with the arguments that its header declares.
#define FRAMEWELL_NVML(nvml, function, ...) (nvml).call<decltype(function)>(#function, __VA_ARGS__)

namespace framewell::monitor {

/// One start of NVML, and its shutdown. NVML counts these, so other users in the process go on.
class Nvml {
 public:
  /// Throws ErrorCode::device_unavailable, in one sentence that says what is missing.
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  /// A function that this driver lacks gives NVML_ERROR_FUNCTION_NOT_FOUND.
  template <typename Function, typename... Args>
  nvmlReturn_t call(const char* name, Args... args) const {
    auto* function = reinterpret_cast<Function*>(os::find_symbol(library_, name));
    return function != nullptr ? function(args...) : NVML_ERROR_FUNCTION_NOT_FOUND;
  }

  std::string explain(nvmlReturn_t status) const;
  const std::optional<std::string>& driver() const noexcept { return driver_; }

 private:
  void* library_;
  std::optional<std::string> driver_;
};

/// Nothing for what NVML gives where it has no figure, which is 2^64-1.
std::optional<std::int64_t> byte_count(unsigned long long bytes);
/// Nothing above 100.
std::optional<int> percentage(unsigned value);

/// The text that `fill(buffer, size)` writes.
template <typename Fill>
std::optional<std::string> read_text(const Fill& fill) {
  std::vector<char> text(NVML_DEVICE_NAME_V2_BUFFER_SIZE + 1);
  if (fill(text.data(), NVML_DEVICE_NAME_V2_BUFFER_SIZE) != NVML_SUCCESS) return std::nullopt;
  return text.data();
}

/// Has `fill(records, &count)` write a list that may grow between two calls.
template <typename Record, typename Fill>
nvmlReturn_t read_list(std::vector<Record>& records, unsigned room, const Fill& fill) {
  constexpr unsigned most_records = 1 << 20;
  nvmlReturn_t status = NVML_ERROR_INSUFFICIENT_SIZE;
  unsigned count = 0;
  for (; status == NVML_ERROR_INSUFFICIENT_SIZE && room <= most_records;
       room = 2 * std::clamp(count, room, most_records)) {
    records.assign(room, Record{});
    count = room;
    status = fill(records.data(), &count);
  }
  records.resize(status == NVML_SUCCESS ? std::min<std::size_t>(count, records.size()) : 0);
  return status;
}

}  // namespace framewell::monitor
