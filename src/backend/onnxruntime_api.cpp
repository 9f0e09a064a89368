#include "backend/onnxruntime_api.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell::onnxruntime {
namespace {

/// The first with a log for each session.
constexpr unsigned api_version = 17;

using TypePair = std::pair<DataType, ONNXTensorElementDataType>;
constexpr std::array<TypePair, 12> types{{
    {DataType::float32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT},
    {DataType::float16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16},
    {DataType::float64, ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE},
    {DataType::int8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8},
    {DataType::int16, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16},
    {DataType::int32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32},
    {DataType::int64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64},
    {DataType::uint8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8},
    {DataType::uint16, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16},
    {DataType::uint32, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32},
    {DataType::uint64, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64},
    {DataType::boolean, ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL},
}};

/// The word after `mark`, or nothing.
std::string_view word_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  text = text.substr(0, text.find_first_of(" ,(\n"));
  return text.substr(0, text.find_last_not_of('.') + 1);
}

/// What the model needs and ONNX Runtime lacks, in place of its own account. Otherwise empty.
std::string what_it_lacks(std::string_view reason) {
  constexpr std::string_view newer = "or install a newer ONNX Runtime";
  std::string_view op = word_after(reason, "No Op registered for ");
  if (reason.find("is not a registered function") != std::string_view::npos) {
    op = word_after(reason, "Fatal error: ");
  }
  if (!op.empty()) {
    return fmt::format("it has no operator {}; export the model with standard ONNX operators, {}",
                       op, newer);
  }
  if (op = word_after(reason, "Could not find an implementation for "); !op.empty()) {
    return fmt::format("it lacks the operator {} for these types; export the model in float32, {}",
                       op, newer);
  }
  if (const auto most = word_after(reason, "max supported IR version: "); !most.empty()) {
    return fmt::format(
        "it reads IR versions up to {0}, not {1}; save the model with ir_version {0}, {2}", most,
        word_after(reason, "model IR version: "), newer);
  }
  if (const auto most = word_after(reason, "is till opset "); !most.empty()) {
    return fmt::format("it reads opsets up to {}; export the model with one of those, {}", most,
                       newer);
  }
  return {};
}

}  // namespace

const OrtApi& open_api() {
  // Official builds report to their maker, starting before any call could tell them not to.
  os::default_variable("ORT_DISABLE_TELEMETRY", "1");
  const char* named = std::getenv("FRAMEWELL_ONNXRUNTIME");
  const char* library = named != nullptr && *named != '\0' ? named : "libonnxruntime.so";
  const auto base = reinterpret_cast<decltype(&OrtGetApiBase)>(
      os::load_symbol(library, "OrtGetApiBase", ErrorCode::device_unavailable));
  const OrtApi* api = base()->GetApi(api_version);
  if (api == nullptr) {
    fail(ErrorCode::device_unavailable, "ONNX Runtime {} is too old; install 1.{} or later",
         base()->GetVersionString(), api_version);
  }
  return *api;
}

void check(const OrtApi& api, OrtStatus* status, ErrorCode code, std::string_view context) {
  if (status == nullptr) return;
  const Owned<OrtStatus> owned(status, api.ReleaseStatus);
  std::string_view reason = api.GetErrorMessage(status);
  reason = reason.substr(0, reason.find_last_not_of(" \n") + 1);
  if (const std::string lack = what_it_lacks(reason); !lack.empty()) {
    fail(ErrorCode::unsupported, "{}: {}", context, lack);
  }
  const auto mentions = [&](std::string_view text) { return reason.find(text) != reason.npos; };
  if (api.GetErrorCode(status) == ORT_NOT_IMPLEMENTED) {
    code = ErrorCode::unsupported;
  } else if (mentions("Failed to allocate memory") || mentions("bad_alloc")) {
    code = ErrorCode::out_of_memory;
  }
  fail(code, "{}: {}", context, reason);
}

Owned<OrtValue> to_value(const OrtApi& api, const OrtMemoryInfo& host, const Tensor& tensor) {
  const auto* type = std::ranges::find(types, tensor.type(), &TypePair::first);
  const std::span<const std::byte> bytes = tensor.bytes();
  OrtValue* value = nullptr;
  check(api,
        api.CreateTensorWithDataAsOrtValue(&host, const_cast<std::byte*>(bytes.data()),
                                           bytes.size(), tensor.shape().data(),
                                           tensor.shape().size(), type->second, &value),
        ErrorCode::internal, "ONNX Runtime refused a tensor");
  return {value, api.ReleaseValue};
}

Tensor to_tensor(const OrtApi& api, OrtValue& value) {
  const auto read = [&](OrtStatus* status) {
    check(api, status, ErrorCode::unsupported, "an output of the model is not a tensor");
  };
  OrtTensorTypeAndShapeInfo* info = nullptr;
  read(api.GetTensorTypeAndShape(&value, &info));
  const Owned<OrtTensorTypeAndShapeInfo> owned(info, api.ReleaseTensorTypeAndShapeInfo);

  ONNXTensorElementDataType element{};
  read(api.GetTensorElementType(info, &element));
  const auto* type = std::ranges::find(types, element, &TypePair::second);
  if (type == types.end()) {
    fail(ErrorCode::unsupported, "an output has ONNX element type {}, which Framewell lacks",
         static_cast<int>(element));
  }
  std::size_t rank = 0;
  read(api.GetDimensionsCount(info, &rank));
  Shape shape(rank);
  read(api.GetDimensions(info, shape.data(), rank));
  void* data = nullptr;
  read(api.GetTensorMutableData(&value, &data));
  return Tensor::make(type->first, std::move(shape), [&](std::span<std::byte> bytes) {
    std::copy_n(static_cast<const std::byte*>(data), bytes.size(), bytes.data());
  });
}

}  // namespace framewell::onnxruntime
