#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "capi/call.hpp"

/// The caller's pointers, arrays and structs, checked. `name` is the argument's, for messages.
namespace framewell::capi {

template <typename Value>
Value* required(Value* pointer, std::string_view name) {
  if (pointer == nullptr) refuse(FW_INVALID_ARGUMENT, "{} is NULL", name);
  return pointer;
}

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

/// Where a new handle goes. It holds 0 until then.
inline fw_handle& handle_slot(fw_handle* slot, std::string_view name) {
  return *required(slot, name) = 0;
}

void check_array(const void* data, std::int64_t count, std::string_view name);

template <typename Element>
std::span<Element> array_of(Element* data, std::int64_t count, std::string_view name) {
  check_array(data, count, name);
  return {data, static_cast<std::size_t>(count)};
}

/// For an enum whose values are the same in C.
template <typename Enum>
Enum enum_of(std::int32_t value, std::string_view name) {
  const auto typed = static_cast<Enum>(value);
  if (to_string(typed) == "unknown") refuse(FW_INVALID_ARGUMENT, "there is no {} {}", name, value);
  return typed;
}

/// Into an array of fixed size. What is too long is cut between characters, and ends in "...".
void fill_text(std::span<char> room, std::string_view utf8) noexcept;

/// An array of the caller's that an answer goes into, whole or not at all.
class Room {
 public:
  Room(void* data, std::int64_t capacity, std::int64_t* needed, std::string_view name);

  /// Reports the count, and refuses if there is no room for so many.
  void need(std::int64_t count) const;
  void give_text(std::string_view text) const;

  template <typename Element>
  void give(std::span<const Element> elements) const {
    need(std::ssize(elements));
    std::ranges::copy(std::as_bytes(elements), static_cast<std::byte*>(data_));
  }

 private:
  void* data_;
  std::int64_t capacity_;
  std::int64_t* needed_;
  std::string_view name_;
};

/// One or more structs that start with their size, which is that of the caller's own version.
class Structs {
 public:
  Structs(const void* data, std::int64_t count, std::string_view name);

  /// What the caller's version lacks is 0.
  template <typename Struct>
  Struct read(std::int64_t index = 0) const {
    Struct value{};
    read(index, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  /// What this version lacks becomes 0.
  template <typename Struct>
  void write(const Struct& value, std::int64_t index = 0) const {
    write_bytes(index, std::as_bytes(std::span(&value, 1)));
  }

 private:
  void read(std::int64_t index, std::span<std::byte> ours) const;
  void write_bytes(std::int64_t index, std::span<const std::byte> ours) const;

  std::byte* data_;
  std::int64_t size_ = 0;
  std::string_view name_;
};

template <typename Struct>
Struct struct_of(const Struct* theirs, std::string_view name) {
  return Structs(theirs, 1, name).read<Struct>();
}

template <typename Struct>
Struct options_of(const Struct* options) {
  return options != nullptr ? struct_of(options, "options") : Struct{};
}

/// Members that only fill a struct up may get a meaning later.
void check_reserved(std::int32_t reserved);

}  // namespace framewell::capi
