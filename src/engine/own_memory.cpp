#include <framewell/own_memory.hpp>

#include <algorithm>

#include "device/stream_loan.hpp"
#include "engine/opened_gpus.hpp"

namespace framewell {
namespace {

std::string amount_line(std::optional<std::int64_t> bytes, std::string label) {
  // An owner's name is the user's text.
  std::ranges::replace_if(
      label, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  const std::string amount = bytes ? fmt::format("{:.1f} MiB", mebibytes(*bytes)) : "n/a";
  return fmt::format("{:>14}  {}\n", amount, label);
}

std::string account_lines(const OwnMemory& memory, MemoryKind kind) {
  std::string text;
  for (const MemoryAccount& account : memory.accounts) {
    if (account.kind != kind) continue;
    text += amount_line(account.use.bytes,
                        fmt::format("  {}: {}", account.owner, to_string(account.purpose)));
  }
  return text;
}

}  // namespace

std::vector<OwnMemory> own_memory() {
  collect_loans();
  return OpenedGpus::of_process().report();
}

void trim_memory() {
  collect_loans();
  OpenedGpus::of_process().trim();
}

std::vector<OwnMemory> release_gpus() {
  collect_loans();
  return OpenedGpus::of_process().release();
}

std::string to_string(const OwnMemory& memory) {
  return amount_line(memory.total, fmt::format("this process on GPU {}", memory.gpu)) +
         account_lines(memory, MemoryKind::gpu) + amount_line(memory.idle, "  idle reserve") +
         amount_line(memory.decoders, "  decoders") +
         amount_line(memory.context, "  CUDA context") +
         amount_line(memory.libraries, "  libraries, kernels and graphs") +
         amount_line(memory.unexplained, "  unexplained") +
         amount_line(memory.pinned + memory.pinned_idle, "pinned host memory") +
         account_lines(memory, MemoryKind::pinned) +
         amount_line(memory.pinned_idle, "  idle reserve") +
         (memory.note.empty() ? "" : memory.note + '\n');
}

}  // namespace framewell
