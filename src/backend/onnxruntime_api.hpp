#pragma once

#include <onnxruntime_c_api.h>

#include <memory>
#include <string_view>

#include <framewell/error.hpp>
#include <framewell/tensor.hpp>

/// ONNX Runtime's C interface. Its C++ wrapper is not used: that keeps the function table in a
/// global, which a host program with its own ONNX Runtime would share.
namespace framewell::onnxruntime {

/// Opens the library. Throws ErrorCode::device_unavailable where it is absent or too old.
const OrtApi& open_api();

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Throws for a failed call. ONNX Runtime's few precise codes win over `code`.
void check(const OrtApi& api, OrtStatus* status, ErrorCode code, std::string_view context);

/// Borrows a dense host tensor's bytes.
Owned<OrtValue> to_value(const OrtApi& api, const OrtMemoryInfo& host, const Tensor& tensor);
/// A copy, so that a result does not keep the session's arena alive.
Tensor to_tensor(const OrtApi& api, OrtValue& value);

}  // namespace framewell::onnxruntime
