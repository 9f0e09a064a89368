#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/memory.hpp>

namespace framewell {

enum class DataType {
  float32,
  float16,
  float64,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  boolean,
};

FRAMEWELL_API std::string_view to_string(DataType type) noexcept;
FRAMEWELL_API std::int64_t size_of(DataType type) noexcept;

using Shape = std::vector<std::int64_t>;

/// Describes an array, and owns nothing.
struct TensorView {
  DataType type = DataType::float32;
  Shape shape;
  const void* data = nullptr;
  Shape strides;  ///< In elements, of any sign. Empty means dense, last axis fastest.
  Location location;
};

/// An array of the caller's that Framewell writes. See TensorView.
struct OutputTensor {
  DataType type = DataType::float32;
  Shape shape;
  void* data = nullptr;
  Shape strides;
  Location location;
};

/// A shared, immutable array.
class FRAMEWELL_API Tensor {
 public:
  Tensor() = default;

  /// With an `owner`, the bytes must not change while Framewell holds it. Without one they are
  /// borrowed: the caller may overwrite them as soon as a call that took the tensor returns.
  explicit Tensor(TensorView view, std::shared_ptr<const void> owner = nullptr);

  /// A dense host tensor, whose bytes `fill` writes once.
  static Tensor make(DataType type, Shape shape,
                     const std::function<void(std::span<std::byte>)>& fill);

  /// Its strides are always filled in.
  const TensorView& view() const noexcept { return view_; }
  const std::shared_ptr<const void>& owner() const noexcept { return owner_; }
  DataType type() const noexcept { return view_.type; }
  const Shape& shape() const noexcept { return view_.shape; }
  bool dense() const noexcept;

  /// The contents of a dense host tensor, as a result is without RequestOptions::gpu_outputs.
  /// Throws for any other.
  std::span<const std::byte> bytes() const;
  /// The same for float32.
  std::span<const float> floats() const;

 private:
  TensorView view_{.shape = {0}, .strides = {1}};
  std::shared_ptr<const void> owner_;
};

using NamedTensors = std::map<std::string, Tensor>;

/// Lets work on a cudaStream_t read a tensor, with no wait on the host; null is CUDA's default one.
/// The stream's later work follows the tensor's writing. The pointer keeps the memory, and once it
/// is dropped, the memory still stays until the work that the stream then holds has ended. So the
/// stream must outlive the pointer. For host memory this is just the owner.
[[nodiscard]] FRAMEWELL_API std::shared_ptr<const void> lend_to_stream(const Tensor& tensor,
                                                                       void* stream);

}  // namespace framewell
