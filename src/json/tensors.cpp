#include "json/tensors.hpp"

#include <cmath>
#include <cstdint>

namespace framewell {
namespace {

float half_to_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const auto fraction = static_cast<float>(bits & 0x3ff);
  if (exponent == 0x1f) return NAN;  // JSON does not tell it from an infinity.
  const float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

template <typename Element>
std::span<const Element> elements(const Tensor& tensor) {
  const std::span<const std::byte> bytes = tensor.bytes();
  return {reinterpret_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
}

Json values_json(const Tensor& tensor) {
  switch (tensor.type()) {
    case DataType::float32:
      return Json::array(elements<float>(tensor));
    case DataType::float16:
      return Json::array(elements<std::uint16_t>(tensor), half_to_float);
    case DataType::float64:
      return Json::array(elements<double>(tensor));
    case DataType::int8:
      return Json::array(elements<std::int8_t>(tensor));
    case DataType::int16:
      return Json::array(elements<std::int16_t>(tensor));
    case DataType::int32:
      return Json::array(elements<std::int32_t>(tensor));
    case DataType::int64:
      return Json::array(elements<std::int64_t>(tensor));
    case DataType::uint8:
      return Json::array(elements<std::uint8_t>(tensor));
    case DataType::uint16:
      return Json::array(elements<std::uint16_t>(tensor));
    case DataType::uint32:
      return Json::array(elements<std::uint32_t>(tensor));
    case DataType::uint64:
      return Json::array(elements<std::uint64_t>(tensor));
    case DataType::boolean:
      return Json::array(elements<std::uint8_t>(tensor), [](std::uint8_t bit) { return bit != 0; });
  }
  return {};
}

}  // namespace

Json outputs_json(const NamedTensors& outputs) {
  Json named = Json::object();
  for (const auto& [name, tensor] : outputs) {
    named.add(
        name,
        Json::object({{"type", to_string(tensor.type())},
                      {"shape", Json::array(tensor.shape())},
                      {"data", tensor.view().location.on_gpu() ? Json() : values_json(tensor)}}));
  }
  return named;
}

}  // namespace framewell
