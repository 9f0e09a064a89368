#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include <framewell/pack.hpp>
#include <framewell/runtime.hpp>

#include "support/support.hpp"

namespace framewell::test {

using Bytes = std::vector<std::byte>;

inline BytesView view_of(const Bytes& bytes) { return {bytes.data(), std::ssize(bytes)}; }

/// Unlike ==, it is quick without optimisation.
inline bool same(const Bytes& a, const Bytes& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

Bytes joined(Bytes first, const Bytes& second);

/// Between them these make every kind of LZ4 and Zstandard block.
enum class Texture { zeros, alternating, noise, few_values, repeats, patchwork };
inline constexpr Texture textures[] = {Texture::zeros,   Texture::alternating,
                                       Texture::noise,   Texture::few_values,
                                       Texture::repeats, Texture::patchwork};

Bytes textured(Texture texture, std::int64_t size, unsigned seed = 1);

/// What a shell command prints, given `input` as the file $IN. It must succeed.
Bytes printed_by(const std::string& command, const Bytes& input);

/// Its parameters are the device and the codec.
class Chunks : public testing::TestWithParam<std::tuple<std::string, Codec>> {
 protected:
  void SetUp() override;

  static Codec codec() { return std::get<Codec>(GetParam()); }
  static PackOptions in_chunks_of(std::int64_t bytes) { return {codec(), true, bytes}; }

  /// One batch each.
  std::vector<Bytes> pack_all(const std::vector<Bytes>& contents, const PackOptions& options) const;
  /// Each into `room` bytes, and fails the test if anything is written round those.
  PackResult unpack_all(const std::vector<Bytes>& records, std::int64_t room,
                        std::vector<Bytes>& contents) const;

  std::optional<Runtime> runtime;
  std::optional<Packer> packer;
  Packer cpu{Runtime({.devices = "cpu"}), {.threads = 3}};
};

}  // namespace framewell::test
