#include "graph/import_tensor.hpp"

#include <onnx-ml.pb.h>

#include <charconv>
#include <cstring>
#include <fstream>

#include "core/elements.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/fingerprint.hpp"
#include "graph/onnx_types.hpp"

namespace framewell::graph {
namespace {

namespace fs = std::filesystem;
using framewell_onnx::TensorProto;

struct External {
  fs::path file;
  std::uintmax_t offset = 0;
  std::uintmax_t available = 0;
};

bool lies_within(const fs::path& file, const fs::path& folder) {
  const fs::path rest = file.lexically_relative(folder);
  return !rest.empty() && *rest.begin() != "..";
}

External locate(const TensorProto& proto, const ModelFolder& folder) {
  std::string location;
  External external;
  for (const auto& entry : proto.external_data()) {
    const std::string& text = entry.value();
    if (entry.key() == "location") location = text;
    if (entry.key() == "offset" &&
        std::from_chars(text.data(), text.data() + text.size(), external.offset).ec !=
            std::errc{}) {
      fail(ErrorCode::invalid_model, "the weights '{}' have the offset '{}'", proto.name(), text);
    }
  }
  std::error_code error;
  external.file = fs::weakly_canonical(folder.named / location, error);
  if (!lies_within((folder.named / location).lexically_normal(), folder.named) ||
      !(lies_within(external.file, folder.named) || lies_within(external.file, folder.real))) {
    fail(ErrorCode::invalid_model,
         "the weights '{}' are in '{}', outside the model's folder; keep them beside the model",
         proto.name(), location);
  }
  const std::uintmax_t size = fs::file_size(external.file, error);
  if (error) {
    fail(ErrorCode::invalid_model, "cannot read the weights file '{}': {}", location,
         error.message());
  }
  external.available = size - std::min(size, external.offset);
  return external;
}

void expect_size(const TensorProto& proto, bool matches) {
  if (!matches) {
    fail(ErrorCode::invalid_model, "the data of '{}' does not fill its shape; it may be cut off",
         proto.name());
  }
}

template <typename T, typename Field>
Tensor from_field(const TensorProto& proto, DataType type, const Shape& shape, const Field& field) {
  expect_size(proto, field.size() == element_count(shape));
  return tensor_of(type, shape, std::vector<T>(field.begin(), field.end()));
}

Tensor from_fields(const TensorProto& proto, DataType type, const Shape& shape) {
  switch (type) {
    case DataType::float32:
      return from_field<float>(proto, type, shape, proto.float_data());
    case DataType::float64:
      return from_field<double>(proto, type, shape, proto.double_data());
    case DataType::int64:
      return from_field<std::int64_t>(proto, type, shape, proto.int64_data());
    case DataType::uint32:
    case DataType::uint64:
      return from_field<std::int64_t>(proto, type, shape, proto.uint64_data());
    case DataType::float16: {
      const Tensor bits =
          from_field<std::int64_t>(proto, DataType::uint16, shape, proto.int32_data());
      return Tensor({.type = type, .shape = shape, .data = bits.view().data}, bits.owner());
    }
    default:
      return from_field<std::int64_t>(proto, type, shape, proto.int32_data());
  }
}

}  // namespace

std::optional<Tensor> import_tensor(const TensorProto& proto, const ModelFolder& folder) {
  std::optional<External> external;
  if (proto.data_location() == TensorProto::EXTERNAL) external = locate(proto, folder);
  const std::optional<DataType> type = type_from_onnx(proto.data_type());
  if (external && !type) {
    // Only ONNX Runtime reads it, so its file's time has to stand for it.
    folder.contents +=
        std::to_string(fs::last_write_time(external->file).time_since_epoch().count());
  }
  if (!type) return std::nullopt;

  const Shape shape(proto.dims().begin(), proto.dims().end());
  const auto size = static_cast<std::size_t>(checked_bytes(*type, shape));
  if (external) {
    expect_size(proto, size <= external->available);
    return Tensor::make(*type, shape, [&](std::span<std::byte> bytes) {
      std::ifstream file(external->file, std::ios::binary);
      file.seekg(static_cast<std::streamoff>(external->offset));
      if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
        fail(ErrorCode::invalid_model, "cannot read the weights file {}", external->file.string());
      }
      folder.contents += fingerprint(bytes);
    });
  }
  if (!proto.has_raw_data()) return from_fields(proto, *type, shape);
  expect_size(proto, proto.raw_data().size() == size);
  return Tensor::make(*type, shape, [&](std::span<std::byte> bytes) {
    std::memcpy(bytes.data(), proto.raw_data().data(), size);
  });
}

}  // namespace framewell::graph
