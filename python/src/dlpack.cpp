#include <dlpack/dlpack.h>

#include <algorithm>

#include "array.hpp"

namespace framewell::python {
namespace {

using TypeCode = std::pair<DataType, DLDataTypeCode>;
constexpr std::array<TypeCode, 12> type_codes{{
    {DataType::float32, kDLFloat},
    {DataType::float16, kDLFloat},
    {DataType::float64, kDLFloat},
    {DataType::int8, kDLInt},
    {DataType::int16, kDLInt},
    {DataType::int32, kDLInt},
    {DataType::int64, kDLInt},
    {DataType::uint8, kDLUInt},
    {DataType::uint16, kDLUInt},
    {DataType::uint32, kDLUInt},
    {DataType::uint64, kDLUInt},
    {DataType::boolean, kDLBool},
}};

template <typename Managed>
constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
template <typename Managed>
constexpr const char* capsule_name = is_versioned<Managed> ? "dltensor_versioned" : "dltensor";

DLDataType dlpack_type(DataType type) {
  return {static_cast<std::uint8_t>(std::ranges::find(type_codes, type, &TypeCode::first)->second),
          static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

DataType type_of(DLDataType given) {
  for (const auto& [type, code] : type_codes) {
    if (given.code == code && given.bits == 8 * size_of(type) && given.lanes == 1) return type;
  }
  throw nb::type_error("an array must hold integers, booleans, float16, float32 or float64");
}

int gpu_of(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCUDA || type == kDLCUDAManaged) return device.device_id;
  if (type == kDLCPU || type == kDLCUDAHost) return Location::host;
  throw nb::type_error("an array must lie in host memory or on an NVIDIA GPU");
}

template <typename Managed>
void delete_managed(void* held) {
  auto* managed = static_cast<Managed*>(held);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

template <typename Managed>
Array take_over(Managed* managed) {
  Array array{.owner = python_owner(managed, delete_managed<Managed>), .writable = true};
  if constexpr (is_versioned<Managed>) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      throw nb::buffer_error("the array is of a later DLPack than version 1");
    }
    constexpr auto unwritable = DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED;
    array.writable = (managed->flags & unwritable) == 0;
  }
  const DLTensor& tensor = managed->dl_tensor;
  const Shape shape(tensor.shape, tensor.shape + tensor.ndim);
  array.view = {.type = type_of(tensor.dtype),
                .shape = shape,
                .data = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset,
                .strides = tensor.strides == nullptr
                               ? dense_strides(shape)
                               : Shape(tensor.strides, tensor.strides + tensor.ndim),
                .location = {.gpu = gpu_of(tensor.device)}};
  return array;
}

template <typename Managed>
Array consume(nb::handle capsule, const char* used_name) {
  void* managed = PyCapsule_GetPointer(capsule.ptr(), capsule_name<Managed>);
  if (managed == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), used_name);
  return take_over(static_cast<Managed*>(managed));
}

/// Its deleter needs no GIL, so a consumer may call it from any thread, and after Python has ended.
template <typename Managed>
nb::object offer(const Array& array, Owner owner) {
  struct Offer {
    Managed managed;
    TensorView view;
    Owner owner;
  };
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the device is set below.
  auto offered = std::make_unique<Offer>(Offer{{}, array.view, std::move(owner)});
  Managed& managed = offered->managed;
  TensorView& view = offered->view;
  const bool on_gpu = view.location.on_gpu();
  managed.dl_tensor = {.data = const_cast<void*>(view.data),
                       .device = {on_gpu ? kDLCUDA : kDLCPU, on_gpu ? view.location.gpu : 0},
                       .ndim = static_cast<int>(view.shape.size()),
                       .dtype = dlpack_type(view.type),
                       .shape = view.shape.data(),
                       .strides = view.strides.data()};
  if constexpr (is_versioned<Managed>) {
    managed.version = {DLPACK_MAJOR_VERSION, 0};
    managed.flags = array.writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  }
  managed.deleter = [](Managed* self) { delete static_cast<Offer*>(self->manager_ctx); };
  nb::object capsule = checked(PyCapsule_New(&managed, capsule_name<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, capsule_name<Managed>) == 0) return;
    delete_managed<Managed>(PyCapsule_GetPointer(self, capsule_name<Managed>));
  }));
  managed.manager_ctx = offered.release();
  return capsule;
}

nb::object device_of(nb::handle tensor) {
  const Location& location = held_by(tensor).peek().view.location;
  return nb::make_tuple(int{location.on_gpu() ? kDLCUDA : kDLCPU}, std::max(location.gpu, 0));
}

nb::object capsule_of(nb::handle tensor, nb::handle stream, nb::handle max_version,
                      nb::handle device, nb::handle copy) {
  constexpr std::intptr_t unordered = -1;
  const Array& array = held_by(tensor).get();
  const Location& location = array.view.location;
  if (!device.is_none() && !nb::tuple(device).equal(device_of(tensor))) {
    const std::string place = location.on_gpu() ? "cuda:" + std::to_string(location.gpu) : "cpu";
    throw nb::buffer_error(("it lies on " + place + "; take it there, and then move it").c_str());
  }
  const auto make = !max_version.is_none() && from_python<int>(max_version[0]) > 0
                        ? offer<DLManagedTensorVersioned>
                        : offer<DLManagedTensor>;
  if (from_python<bool>(copy)) {
    if (location.on_gpu()) {
      throw nb::buffer_error("it is only shared; take it with no copy, and then copy it");
    }
    const auto copied = from_python<Array>(to_numpy(array).attr("copy")());
    return make(copied, copied.owner);
  }
  const auto number = stream.is_none() ? 0 : from_python<std::intptr_t>(stream);
  const auto lend = [&] { return array.lent_to(stream_of(number)); };
  const bool ordered = location.on_gpu() && number != unordered;
  return make(array, leaked_by_forks(ordered ? unlocked(lend) : array.owner));
}

}  // namespace

// The legacy default stream follows and precedes every thread's own default stream. So it stands in
// for those, whose one handle would name another stream on another thread.
void* stream_of(std::intptr_t number) {
  constexpr std::intptr_t per_thread_default = 2;
  return number <= per_thread_default ? nullptr : reinterpret_cast<void*>(number);
}

std::optional<Array> exchange_array(nb::handle object) {
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object table =
      nb::getattr(object.type(), interned("__dlpack_c_exchange_api__"), nb::none());
  if (PyCapsule_IsValid(table.ptr(), name) == 0) return {};
  const auto& api = *static_cast<DLPackExchangeAPI*>(PyCapsule_GetPointer(table.ptr(), name));
  if (api.header.version.major != DLPACK_MAJOR_VERSION) return {};

  DLManagedTensorVersioned* managed = nullptr;
  if (api.managed_tensor_from_py_object_no_sync(object.ptr(), &managed) != 0) {
    throw nb::python_error();
  }
  Array array = take_over(managed);
  if (Location& location = array.view.location; location.on_gpu()) {
    void* current = nullptr;
    if (api.current_work_stream(kDLCUDA, location.gpu, &current) != 0) throw nb::python_error();
    location.stream = stream_of(reinterpret_cast<std::intptr_t>(current));
    array.stream_ordered = true;
  }
  return array;
}

Array array_of_capsule(nb::handle capsule, void* stream, bool stream_ordered) {
  Array array = PyCapsule_IsValid(capsule.ptr(), capsule_name<DLManagedTensorVersioned>) != 0
                    ? consume<DLManagedTensorVersioned>(capsule, "used_dltensor_versioned")
                    : consume<DLManagedTensor>(capsule, "used_dltensor");
  array.view.location.stream = stream;
  array.stream_ordered = stream_ordered;
  return array;
}

void bind_dlpack(nb::module_& module) {
  using namespace nb::literals;
  module.def("dlpack_device", device_of, nb::is_method());
  module.def("dlpack", capsule_of, nb::is_method(), nb::kw_only(), "stream"_a = nb::none(),
             "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none());
}

}  // namespace framewell::python
