#include "device/staging.hpp"

#include "core/fail.hpp"

namespace framewell {

Staging::Staging(Device& device, std::int64_t bytes, const MemoryTag& tag)
    : device_(device.shared_from_this()),
      buffer_(device.allocate_pinned(bytes, tag)),
      copied_(device.make_event()) {}

Staging& Staging::operator=(Staging&& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(buffer_, other.buffer_);
  std::swap(copied_, other.copied_);
  std::swap(in_flight_, other.in_flight_);
  return *this;
}

Staging::~Staging() {
  if (copied_ && in_flight_) device_->settle(*copied_);
}

std::span<std::byte> Staging::host(Deadline deadline) {
  if (in_flight_) copied_->wait(deadline);
  in_flight_ = false;
  return {buffer_.data(), static_cast<std::size_t>(buffer_.size())};
}

void Staging::upload(Stream& stream, void* to, std::int64_t bytes) {
  copy(stream, to, buffer_.data(), bytes);
}

void Staging::download(Stream& stream, const void* from, std::int64_t bytes) {
  copy(stream, buffer_.data(), from, bytes);
}

void Staging::copy(Stream& stream, void* to, const void* from, std::int64_t bytes) {
  if (bytes < 0 || bytes > size()) {
    fail(ErrorCode::internal, "a copy of {} bytes does not fit staging of {}", bytes, size());
  }
  // One event must stand for every copy so far, and the last may be on another stream.
  if (in_flight_) stream.wait(*copied_);
  stream.copy(to, from, bytes);
  in_flight_ = true;
  stream.record(*copied_);
}

}  // namespace framewell
