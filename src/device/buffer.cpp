#include "device/buffer.hpp"

#include <algorithm>
#include <bit>

#include "core/shape.hpp"
#include "device/device.hpp"

namespace framewell {

void Buffer::Release::operator()(std::byte* data) const noexcept {
  device->release(kind, data, size, account);
}

std::int64_t size_class(std::int64_t bytes) noexcept {
  const auto step =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  return round_up(bytes, std::max(step, Buffer::alignment));
}

}  // namespace framewell
