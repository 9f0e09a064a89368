#include "codec/record.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace framewell::codec {
namespace {

TEST(Record, AChangeOfAnyBitOfItsHeaderIsFound) {
  Header header{.magic = frame_magic, .packed_bytes = 64, .index = 7};
  set_picture(header, {.width = 2, .height = 2});
  std::array<std::byte, 64> record{};
  std::memcpy(record.data(), &header, sizeof header);
  seal(record.data());
  EXPECT_EQ(read_header(record).index, 7);
  for (int bit = 0; bit < 8 * 64; ++bit) {
    auto changed = record;
    changed[bit / 8] ^= std::byte{1} << bit % 8;
    EXPECT_THROW(read_header(changed), Error) << bit;
  }
}

}  // namespace
}  // namespace framewell::codec
