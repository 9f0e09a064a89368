#include "cli/bench/random_data.hpp"

#include <algorithm>

namespace framewell::cli {
namespace {

template <typename Element, typename Distribution>
void fill(std::span<std::byte> bytes, Distribution distribution, std::mt19937& random) {
  std::generate_n(reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(Element),
                  [&] { return static_cast<Element>(distribution(random)); });
}

void fill(DataType type, std::span<std::byte> bytes, std::mt19937& random) {
  using Integers = std::uniform_int_distribution<int>;
  const std::uniform_real_distribution<float> levels(1.0F / 256, 1);
  const Integers half_levels(0x1c00, 0x3bff);  // The same range, as the bits of a float16.
  const Integers indices(1, 7);                // Wide integers often index a table.
  switch (type) {
    case DataType::float16:
      return fill<std::uint16_t>(bytes, half_levels, random);
    case DataType::float32:
      return fill<float>(bytes, levels, random);
    case DataType::float64:
      return fill<double>(bytes, levels, random);
    case DataType::boolean:
      return std::fill(bytes.begin(), bytes.end(), std::byte{1});
    case DataType::int8:
    case DataType::uint8:
      return fill<std::uint8_t>(bytes, Integers(1, 255), random);
    case DataType::int16:
    case DataType::uint16:
      return fill<std::uint16_t>(bytes, Integers(1, 255), random);
    case DataType::int32:
    case DataType::uint32:
      return fill<std::uint32_t>(bytes, indices, random);
    case DataType::int64:
    case DataType::uint64:
      return fill<std::uint64_t>(bytes, indices, random);
  }
}

}  // namespace

Tensor random_tensor(DataType type, const Shape& shape, std::mt19937& random) {
  return Tensor::make(type, shape, [&](std::span<std::byte> bytes) { fill(type, bytes, random); });
}

Frame random_nv12_frame(Size size, std::mt19937& random) {
  const std::int64_t pitch = size.width + size.width % 2;
  const std::int64_t rows = size.height + (size.height + 1) / 2;
  const Tensor pixels = random_tensor(DataType::uint8, {rows, pitch}, random);
  const std::byte* luma = pixels.bytes().data();
  return Frame({.format = PixelFormat::nv12,
                .width = size.width,
                .height = size.height,
                .planes = {{{luma, pitch}, {luma + size.height * pitch, pitch}}}},
               pixels.owner());
}

}  // namespace framewell::cli
