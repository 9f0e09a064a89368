#include "capi/handles.hpp"

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace framewell::capi {

struct Pin::Entry {
  std::unique_ptr<Object> object;
  fw_handle root = 0;
  int pins = 0;
  bool closing = false;  ///< It stays in the table until it is freed, so that others can wait.
};

namespace {

/// A handle is a serial number above its kind. It never fits 32 bits, so a host that declares it
/// too narrow learns so at its first call.
constexpr int kind_bits = 8;
constexpr std::uint64_t first_serial = std::uint64_t{1} << 32;

struct Table {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<fw_handle, Pin::Entry> entries;  ///< So in the order of their making.
  std::uint64_t next_serial = first_serial;
};

/// Never destroyed, as a host's threads may still call while its process exits.
Table& table() {
  static Table& only = *new Table;
  return only;
}

const char* name_of(fw_handle kind) {
  static constexpr std::array names{"handle",         "fw_runtime", "fw_frame",   "fw_tensor",
                                    "fw_engine",      "fw_result",  "fw_source",  "fw_pipeline",
                                    "fw_transform",   "fw_warper",  "fw_packer",  "fw_pack_writer",
                                    "fw_pack_reader", "fw_monitor", "fw_snapshot"};
  return names.at(kind);
}

fw_handle kind_of(fw_handle handle) { return handle % (1 << kind_bits); }

/// Under the lock. A kind of 0 is any.
Pin::Entry& open_entry(fw_handle handle, fw_handle kind) {
  const auto found = table().entries.find(handle);
  if (found == table().entries.end() || found->second.closing) {
    const std::uint64_t serial = handle >> kind_bits;
    const bool was_given = serial >= first_serial && serial < table().next_serial;
    refuse(FW_BAD_HANDLE, "the {} {:#x} {}", name_of(kind), handle,
           was_given ? "has been closed" : "is none that Framewell gave");
  }
  if (kind != 0 && kind_of(handle) != kind) {
    refuse(FW_BAD_HANDLE, "an {} stands where an {} is needed", name_of(kind_of(handle)),
           name_of(kind));
  }
  return found->second;
}

/// Returns once all these are freed, by this thread or by one that began before it. All threads go
/// from the newest to the oldest, so no two wait for each other.
void close_entries(const std::vector<fw_handle>& handles, std::unique_lock<std::mutex>& lock) {
  Table& all = table();
  std::vector<Pin::Entry*> ours(handles.size());
  for (std::size_t i = 0; i < handles.size(); ++i) {
    Pin::Entry& entry = all.entries.at(handles[i]);
    if (std::exchange(entry.closing, true)) continue;
    entry.object->closing = true;
    ours[i] = &entry;
  }
  lock.unlock();
  for (const Pin::Entry* entry : ours) {
    if (entry != nullptr) entry->object->interrupt();
  }
  lock.lock();
  for (std::size_t i = handles.size(); i-- > 0;) {
    if (ours[i] == nullptr) {
      all.changed.wait(lock, [&] { return !all.entries.contains(handles[i]); });
      continue;
    }
    all.changed.wait(lock, [&] { return ours[i]->pins == 0; });
    lock.unlock();
    ours[i]->object.reset();
    lock.lock();
    all.entries.erase(handles[i]);
    all.changed.notify_all();
  }
}

/// Under the lock. A root of 0 is any.
std::vector<fw_handle> family_of(fw_handle root) {
  std::vector<fw_handle> family;
  for (const auto& [handle, entry] : table().entries) {
    if (root == 0 || entry.root == root) family.push_back(handle);
  }
  return family;
}

}  // namespace

Pin::Pin(fw_handle handle, Kind kind) {
  const std::lock_guard lock(table().mutex);
  entry_ = &open_entry(handle, static_cast<fw_handle>(kind));
  ++entry_->pins;
}

Pin::Pin(Pin&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}

Pin::~Pin() {
  if (entry_ == nullptr) return;
  const std::lock_guard lock(table().mutex);
  if (--entry_->pins == 0 && entry_->closing) table().changed.notify_all();
}

fw_handle Pin::root() const noexcept { return entry_->root; }

Object& Pin::object() const noexcept { return *entry_->object; }

fw_handle add_handle(fw_handle root, Kind kind, std::unique_ptr<Object> object) {
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  if (root != 0 && all.entries.at(root).closing) {
    refuse(FW_CANCELLED, "the {} was closed during the call", name_of(kind_of(root)));
  }
  const fw_handle handle = all.next_serial++ << kind_bits | static_cast<fw_handle>(kind);
  Pin::Entry& entry = all.entries[handle];
  entry.object = std::move(object);
  entry.root = root != 0 ? root : handle;
  return handle;
}

}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_close(fw_handle handle, fw_error* error) {
  return guarded(error, [&] {
    if (handle == 0) return;
    std::unique_lock lock(table().mutex);
    const bool is_root = open_entry(handle, 0).root == handle;
    close_entries(is_root ? family_of(handle) : std::vector{handle}, lock);
  });
}

fw_status fw_close_all(fw_error* error) {
  return guarded(error, [] {
    std::unique_lock lock(table().mutex);
    close_entries(family_of(0), lock);
  });
}
