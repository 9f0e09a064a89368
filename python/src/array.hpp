#pragma once

#include <span>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "values.hpp"

namespace framewell::python {

/// Any library's array. Unlike a Tensor, it may be writable, and of any size.
struct Array {
  TensorView view;  ///< Its strides are filled in.
  Owner owner;
  bool writable = false;
  /// Its library gives freed memory only to later work on the same stream, as PyTorch does.
  bool stream_ordered = false;

  /// Keeps it until the work that its stream holds at the drop has ended.
  Owner for_queued_work() const;
  Owner lent_to(void* stream) const;

  /// These throw if it is read-only, or for bytes, if it has gaps.
  OutputTensor as_output() const;
  BytesView as_bytes() const;
  OutputBytes as_output_bytes() const;
};

inline const Location& location_of(const Array& array) { return array.view.location; }
inline const Location& location_of(const Frame& frame) { return frame.view().location; }

/// What a framewell.Tensor and a framewell.Frame hold.
template <typename T>
class Held {
 public:
  explicit Held(T value) : value_(std::move(value)) {}
  Held(Held&&) noexcept = default;
  ~Held() {
    // In a child of fork(), its pool's lock may be held by a thread that is gone.
    if (forks_ != forks()) static_cast<void>(new (std::nothrow) T(std::move(value_)));
    value_ = T();
    release_dropped();
  }

  /// Only for what describes it.
  const T& peek() const { return value_; }
  const T& get() const {
    if (forks_ != forks() && location_of(value_).on_gpu()) {
      raise_error("forked", "GPU memory from before a fork cannot be used after it");
    }
    return value_;
  }

 private:
  T value_;
  int forks_ = forks();
};

Shape dense_strides(const Shape& shape);

/// A cudaStream_t, from DLPack's number for it.
void* stream_of(std::intptr_t number);

/// Nothing if the object's type lacks DLPack's C exchange interface.
std::optional<Array> exchange_array(nb::handle object);
Array array_of_capsule(nb::handle capsule, void* stream, bool stream_ordered);
/// What this framewell.Tensor holds.
const Held<Array>& held_by(nb::handle tensor);

/// A NumPy array in host memory, and a framewell.Tensor on a GPU.
nb::object to_python(const Tensor& tensor, bool writable);
nb::object to_numpy(const Array& array);
/// A dense array, and its memory to fill.
std::pair<nb::object, void*> new_numpy(DataType type, std::initializer_list<Py_ssize_t> shape);
template <typename T>
nb::object copy_to_numpy(DataType type, const std::vector<T>& values) {
  const auto [array, data] = new_numpy(type, {std::ssize(values)});
  std::copy(values.begin(), values.end(), static_cast<T*>(data));
  return array;
}
void import_numpy();

template <>
struct Convert<Array> {
  static nb::object make(Array array);
  static void read(nb::handle source, Array& array);
};

template <>
struct Convert<Tensor> {
  static void read(nb::handle source, Tensor& tensor);
};

template <>
struct Convert<Frame> {
  static nb::object make(const Frame& frame);
  static void read(nb::handle source, Frame& frame);
};

/// Takes the owner off what Python gave as a bare array, so that the library copies it if it needs
/// it after the call. What it returns must be kept until then, and covers a GPU's queued copy.
[[nodiscard]] Owner borrow_unless_wrapped(Frame& frame, nb::handle source);

void bind_array(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_frame(nb::module_& module);

}  // namespace framewell::python
