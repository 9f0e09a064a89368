#include "capi/arguments.hpp"

#include <cstring>

namespace framewell::capi {
namespace {

constexpr std::int64_t smallest_struct = 16;
constexpr std::int64_t largest_struct = 4096;

}  // namespace

void check_array(const void* data, std::int64_t count, std::string_view name) {
  if (count < 0) refuse(FW_INVALID_ARGUMENT, "{} has a length of {}", name, count);
  if (count > 0) required(data, name);
}

void check_reserved(std::int32_t reserved) {
  if (reserved != 0) refuse(FW_UNSUPPORTED, "`reserved` is set, and must be 0 in this version");
}

void fill_text(std::span<char> room, std::string_view utf8) noexcept {
  std::string_view ending;
  if (utf8.size() >= room.size()) {
    ending = "...";
    std::size_t kept = room.size() - ending.size() - 1;
    while (kept > 0 && (utf8[kept] & 0xc0) == 0x80) --kept;
    utf8 = utf8.substr(0, kept);
  }
  *std::ranges::copy(ending, std::ranges::copy(utf8, room.begin()).out).out = '\0';
}

Room::Room(void* data, std::int64_t capacity, std::int64_t* needed, std::string_view name)
    : data_(data), capacity_(capacity), needed_(needed), name_(name) {
  if (needed != nullptr) *needed = 0;
  check_array(data, capacity, name);
}

void Room::need(std::int64_t count) const {
  if (needed_ != nullptr) *needed_ = count;
  if (count > capacity_) {
    refuse(FW_TOO_SHORT, "{} has room for {}, and {} are needed", name_, capacity_, count);
  }
}

void Room::give_text(std::string_view text) const {
  need(std::ssize(text) + 1);
  *std::ranges::copy(text, static_cast<char*>(data_)).out = '\0';
}

Structs::Structs(const void* data, std::int64_t count, std::string_view name)
    : data_(static_cast<std::byte*>(const_cast<void*>(data))), name_(name) {
  check_array(data, count, name);
  if (count == 0) return;
  std::memcpy(&size_, data, sizeof size_);
  if (size_ < smallest_struct || size_ > largest_struct || size_ % 8 != 0) {
    refuse(FW_INVALID_ARGUMENT, "{} has a size of {}; set `size` to the struct's sizeof", name,
           size_);
  }
}

void Structs::read(std::int64_t index, std::span<std::byte> ours) const {
  const std::span theirs(data_ + index * size_, size_);
  const std::size_t shared = std::min(theirs.size(), ours.size());
  if (std::ranges::any_of(theirs.subspan(shared), [](std::byte b) { return b != std::byte{}; })) {
    refuse(FW_UNSUPPORTED,
           "{} sets a member past its first {} bytes, which needs a later version "
           "of Framewell than {}",
           name_, shared, fw_version());
  }
  std::memcpy(ours.data(), theirs.data(), shared);
}

void Structs::write_bytes(std::int64_t index, std::span<const std::byte> ours) const {
  std::byte* theirs = data_ + index * size_;
  std::memset(theirs, 0, size_);
  std::memcpy(theirs, ours.data(), std::min<std::size_t>(size_, ours.size()));
  std::memcpy(theirs, &size_, sizeof size_);
}

}  // namespace framewell::capi
