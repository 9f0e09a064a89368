#pragma once

#include <mutex>
#include <typeinfo>

#include "interpreter.hpp"

namespace framewell::python {

/// Any of the library's objects, as Python holds it. A call that is under way keeps the object
/// through a close().
class Handle {
 public:
  template <typename T>
  Handle(const char* noun, std::shared_ptr<T> object)
      : noun_(noun), type_(&typeid(T)), object_(std::move(object)) {}
  template <typename T>
  static Handle of(const char* noun, T object) {
    return {noun, std::make_shared<T>(std::move(object))};
  }
  Handle(Handle&&) = default;
  ~Handle() { close(); }

  template <typename T>
  std::shared_ptr<T> get() const {
    check(typeid(T));
    return std::static_pointer_cast<T>(object_);
  }

  /// Works on the object without the GIL.
  template <typename T, typename Work>
  auto with(const Work& work) const {
    std::shared_ptr<T> object = get<T>();
    const Unlocked released;
    const std::shared_ptr<T> dropped_first = std::move(object);
    return work(*dropped_first);
  }

  /// The same for an object that serves one thread at a time.
  template <typename T, typename Work>
  auto alone_with(const Work& work) const {
    return with<T>([&](T& object) {
      const std::lock_guard turn(*turn_);
      return work(object);
    });
  }

  bool usable() const { return object_ && forks_ == forks(); }
  /// For the benchmark, whose C++ side calls the very same object.
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(object_.get()); }
  void close();

 private:
  void check(const std::type_info& wanted) const;

  const char* noun_;
  const std::type_info* type_;
  std::shared_ptr<void> object_;
  std::unique_ptr<std::mutex> turn_ = std::make_unique<std::mutex>();
  int forks_ = forks();
};

void bind_handle(nb::module_& module);

}  // namespace framewell::python
