#include "server/protocol/input.hpp"

#include <algorithm>
#include <utility>

#include <framewell/limits.hpp>

#include "server/protocol/elements.hpp"
#include "server/protocol/json_data.hpp"

namespace framewell::server::protocol {
namespace {

DataType read_datatype(const Members& input) {
  const std::optional<std::string> datatype = input.text("datatype");
  if (!datatype) input.refuse_absent("datatype");
  const std::optional<DataType> type = type_named(*datatype);
  if (!type) {
    refuse(Status::bad_request,
           "{} has the datatype {}; a model takes BOOL, INT8 to INT64, UINT8 to UINT64, or FP16 to "
           "FP64",
           input.subject(), in_quotes(*datatype));
  }
  return *type;
}

Shape read_shape(const Members& input, const Outline& outline, DataType type) {
  const nlohmann::json* array = input.array("shape");
  if (array == nullptr) input.refuse_absent("shape");
  const std::string_view text = outline.text_of(*array);
  const bool scalar = text.find_first_not_of("[ \t\r\n]") == std::string_view::npos;
  const std::int64_t rank = scalar ? 0 : std::ranges::count(text, ',') + 1;
  const std::string subject = "the shape of " + input.subject();
  if (rank > limits::tensor_rank) {
    refuse(Status::bad_request, "{} has {} axes, and the limit is {}", subject, rank,
           limits::tensor_rank);
  }
  if (text.find('[', 1) != std::string_view::npos) input.refuse_kind("shape", "a flat array");
  const Tensor sides = read_json_data(text, DataType::int64, {rank}, subject);
  Shape shape(elements_in<std::int64_t>(sides).begin(), elements_in<std::int64_t>(sides).end());

  std::int64_t room = limits::tensor_bytes / size_of(type);
  for (const std::int64_t side : shape) {
    if (side < 0) refuse(Status::bad_request, "{} has the negative side {}", subject, side);
    room /= std::max<std::int64_t>(side, 1);
  }
  if (room == 0) {
    refuse(Status::bad_request, "{} is too large: {} is past the limit of {} GiB", subject,
           shape_text(shape), limits::tensor_bytes >> 30);
  }
  return shape;
}

SharedBytes take_binary(const Input& input, std::uint64_t size, SharedBytes& rest) {
  const std::uint64_t needed = count_of(input.shape) * size_of(input.type);
  if (size != needed) {
    refuse(Status::bad_request, "the input {} has a binary_data_size of {}, but {} {} is {} bytes",
           in_quotes(input.name), size, datatype_of(input.type), shape_text(input.shape), needed);
  }
  if (size > rest.bytes.size()) {
    refuse(Status::bad_request,
           "the input {} needs {} bytes of binary data, but {} are left after the JSON, whose "
           "length Inference-Header-Content-Length gives",
           in_quotes(input.name), size, rest.bytes.size());
  }
  return {std::exchange(rest.bytes, rest.bytes.subspan(size)).first(size), rest.owner};
}

}  // namespace

Input describe_input(const nlohmann::json& value, const Outline& outline, SharedBytes& binary) {
  const Members unnamed(value, "an input");
  std::optional<std::string> name = unnamed.text("name");
  if (!name) unnamed.refuse_absent("name");
  const Members members(value, "the input " + in_quotes(*name));
  Input input{.name = std::move(*name), .type = read_datatype(members)};
  input.shape = read_shape(members, outline, input.type);

  const Members parameters = members.parameters();
  check_no_shared_memory(parameters);
  const std::optional<std::uint64_t> size = parameters.count("binary_data_size");
  const nlohmann::json* data = members.array("data");
  if (size.has_value() == (data != nullptr)) {
    refuse(Status::bad_request, "{} must have either 'data' or the parameter 'binary_data_size'",
           members.subject());
  }
  if (size) {
    input.binary = take_binary(input, *size, binary);
  } else {
    input.json = outline.text_of(*data);
  }
  return input;
}

Tensor Input::read() const {
  if (!json.empty()) {
    return read_json_data(json, type, shape, "the data of the input " + in_quotes(name));
  }
  const std::span<const std::byte> bytes = binary.bytes;
  if (type == DataType::boolean &&
      std::ranges::any_of(bytes, [](std::byte each) { return each > std::byte{1}; })) {
    refuse(Status::bad_request, "the BOOL input {} holds a byte that is neither 0 nor 1",
           in_quotes(name));
  }
  if (!bytes.empty() && reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(type) == 0) {
    return Tensor({.type = type, .shape = shape, .data = bytes.data()}, binary.owner);
  }
  return Tensor::make(type, shape,
                      [&](std::span<std::byte> to) { std::ranges::copy(bytes, to.begin()); });
}

void check_no_shared_memory(const Members& parameters) {
  if (parameters.find("shared_memory_region") != nullptr) refuse_shared_memory();
}

void refuse_shared_memory() {
  refuse(Status::bad_request, "shared memory is not supported; send tensors as binary data");
}

}  // namespace framewell::server::protocol
