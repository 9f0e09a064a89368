#include "capi/runtime.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

/// Of all the caller's bytes, so that the strides hold for the copy too.
Tensor copied(const Tensor& borrowed, const void* data, std::int64_t bytes) {
  TensorView view = borrowed.view();
  if (view.location.on_gpu()) {
    refuse(FW_UNSUPPORTED, "only host memory is copied; use fw_tensor_borrow for a GPU's");
  }
  const auto* base = static_cast<const std::byte*>(data);
  const Tensor copy = Tensor::make(DataType::uint8, {bytes}, [&](std::span<std::byte> room) {
    std::copy_n(base, bytes, room.begin());
  });
  view.data = copy.bytes().data() + (static_cast<const std::byte*>(view.data) - base);
  return Tensor(std::move(view), copy.owner());
}

Tensor borrowed_tensor(const fw_tensor_info* info, const void* data, std::int64_t bytes) {
  return Tensor(tensor_view_of(struct_of(info, "info"), data, bytes, "data"));
}

fw_handle adopt_tensor(const Pin& runtime, const char* name, Tensor tensor) {
  return adopt(runtime,
               std::make_unique<TensorObject>(std::pair(or_empty(name), std::move(tensor))));
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_tensor_borrow(fw_runtime runtime, const char* name, const fw_tensor_info* info,
                           const void* data, int64_t bytes, fw_tensor* tensor, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(tensor, "tensor");
    const Use<RuntimeObject> owner(runtime);
    made = adopt_tensor(owner, name, borrowed_tensor(info, data, bytes));
  });
}

fw_status fw_tensor_copy(fw_runtime runtime, const char* name, const fw_tensor_info* info,
                         const void* data, int64_t bytes, fw_tensor* tensor, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(tensor, "tensor");
    const Use<RuntimeObject> owner(runtime);
    made = adopt_tensor(owner, name, copied(borrowed_tensor(info, data, bytes), data, bytes));
  });
}

fw_status fw_tensor_describe(fw_tensor tensor, fw_tensor_info* info, const void** data,
                             fw_error* error) {
  return guarded(error, [&] {
    const Use<TensorObject> held(tensor);
    const TensorView& view = held->value.second.view();
    fw_tensor_info described{.type = static_cast<std::int32_t>(view.type),
                             .rank = static_cast<std::int32_t>(view.shape.size()),
                             .location = c_location(view.location)};
    std::ranges::copy(view.shape, described.shape);
    std::ranges::copy(view.strides, described.strides);
    Structs(info, 1, "info").write(described);
    if (data != nullptr) *data = view.data;
  });
}

fw_status fw_tensor_read(fw_tensor tensor, void* data, int64_t capacity, int64_t* needed,
                         fw_error* error) {
  return guarded(error, [&] {
    Room(data, capacity, needed, "data").give(Use<TensorObject>(tensor)->value.second.bytes());
  });
}
