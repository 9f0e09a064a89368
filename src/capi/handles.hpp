#pragma once

#include <atomic>
#include <memory>

#include "capi/arguments.hpp"

/// The process's table of handles.
namespace framewell::capi {

enum class Kind {
  runtime = 1,
  frame,
  tensor,
  engine,
  result,
  source,
  pipeline,
  transform,
  warper,
  packer,
  pack_writer,
  pack_reader,
  monitor,
  snapshot,
};

/// What a handle stands for. Each type of it has a `static constexpr Kind kind`. It is destroyed
/// before the runtime or monitor that it belongs to, and never during a call that uses it.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// Ends the waits of the calls that use it, as it is being closed.
  virtual void interrupt() {}

  std::atomic<bool> closing = false;
};

/// Holds off the closing of a handle for the length of a call.
class Pin {
 public:
  Pin(fw_handle handle, Kind kind);
  Pin(Pin&& other) noexcept;
  Pin& operator=(Pin&&) = delete;
  ~Pin();

  /// The runtime or monitor that it belongs to, or is.
  fw_handle root() const noexcept;
  Object& object() const noexcept;

  struct Entry;

 private:
  Entry* entry_;
};

template <typename Type>
class Use : public Pin {
 public:
  explicit Use(fw_handle handle) : Pin(handle, Type::kind) {}

  Type& operator*() const noexcept { return static_cast<Type&>(object()); }
  Type* operator->() const noexcept { return &**this; }
};

/// With a root of 0, it is its own. Refuses if that one is being closed.
fw_handle add_handle(fw_handle root, Kind kind, std::unique_ptr<Object> object);

template <typename Type>
fw_handle adopt(const Pin& maker, std::unique_ptr<Type> object) {
  return add_handle(maker.root(), Type::kind, std::move(object));
}

/// A C++ object that needs no more than a handle.
template <Kind its_kind, typename Value>
struct Held : Object {
  static constexpr Kind kind = its_kind;
  explicit Held(Value held) : value(std::move(held)) {}

  Value value;
};

}  // namespace framewell::capi
