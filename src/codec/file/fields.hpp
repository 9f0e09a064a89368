#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace framewell::codec {

/// Values end to end, as they lie in memory. A text follows its length.
struct FieldWriter {
  std::vector<std::byte> bytes;

  void add_bytes(std::span<const std::byte> more) {
    const std::size_t size = bytes.size();
    bytes.resize(size + more.size());
    std::copy(more.begin(), more.end(), bytes.data() + size);
  }

  template <typename Value>
  void add(const Value& value) {
    add_bytes(std::as_bytes(std::span(&value, 1)));
  }

  void add_text(const std::string& text) {
    add(static_cast<std::uint32_t>(text.size()));
    add_bytes(std::as_bytes(std::span(text)));
  }
};

/// The reverse. Past the end it gives zeros and empty texts, and remembers that.
class FieldReader {
 public:
  explicit FieldReader(std::span<const std::byte> bytes) : left_(bytes) {}

  template <typename Value>
  Value take() {
    Value value{};
    const auto bytes = take_bytes(sizeof value);
    if (!ran_out_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  std::string take_text() {
    const auto bytes = take_bytes(take<std::uint32_t>());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  bool ran_out() const { return ran_out_; }

 private:
  std::span<const std::byte> take_bytes(std::size_t count) {
    ran_out_ |= count > left_.size();
    const auto taken = left_.first(ran_out_ ? 0 : count);
    left_ = left_.subspan(taken.size());
    return taken;
  }

  std::span<const std::byte> left_;
  bool ran_out_ = false;
};

}  // namespace framewell::codec
