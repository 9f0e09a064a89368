#include <cstring>

#include <framewell/limits.hpp>

#include "codec/chunks/fixture.hpp"
#include "codec/chunks/layout.hpp"

namespace framewell::test {
namespace {

using codec::ChunkLayout;

/// Two chunks that shrink, and one that does not.
Bytes three_chunks() {
  return joined(joined(textured(Texture::alternating, 7000), textured(Texture::repeats, 1192)),
                textured(Texture::noise, 40));
}

std::vector<Bytes> with_each_byte_changed(const Bytes& record, std::byte bits) {
  std::vector<Bytes> changed(record.size(), record);
  for (std::size_t at = 0; at < record.size(); ++at) changed[at][at] ^= bits;
  return changed;
}

bool is_damage(const PackOutcome& outcome) {
  return outcome.error && outcome.error->code() == ErrorCode::damaged_data;
}

/// A change with checksums to match, as a faulty writer would make.
template <typename T>
Bytes miswritten(Bytes record, std::int64_t at, T value) {
  std::memcpy(&record[at], &value, sizeof value);
  codec::seal(record.data());
  return record;
}

TEST_P(Chunks, WithAnyByteChangedAreRefusedAndHarmNoOtherRecord) {
  const Bytes contents = three_chunks();
  const Bytes record = packer->pack_bytes(view_of(contents), in_chunks_of(4096));
  for (const std::byte bits : {std::byte{2}, std::byte{0xFF}}) {
    std::vector<Bytes> records = with_each_byte_changed(record, bits), restored;
    records.push_back(record);
    const PackResult result = unpack_all(records, std::ssize(contents), restored);
    for (std::size_t at = 0; at < record.size(); ++at)
      EXPECT_TRUE(is_damage(result.items[at])) << at;
    EXPECT_TRUE(restored.back() == contents);
  }
}

TEST_P(Chunks, WithNoChecksumStayOnTheCpuAndInTheirRoomWhateverIsChanged) {
  const Bytes contents = three_chunks();
  const Bytes record = packer->pack_bytes(view_of(contents), {codec(), false, 4096});
  for (const std::byte bits : {std::byte{2}, std::byte{0xFF}}) {
    std::vector<Bytes> records = with_each_byte_changed(record, bits), restored;
    records.push_back(record);
    const PackResult result = unpack_all(records, std::ssize(contents), restored);
    EXPECT_FALSE(result.on_gpu);
    for (std::int64_t at = 0; at < std::ssize(record); ++at) {
      const bool may_pass = at >= ChunkLayout::entry_at(3);
      EXPECT_TRUE(is_damage(result.items[at]) ||
                  (may_pass && restored[at].size() == contents.size()))
          << at;
    }
    EXPECT_TRUE(restored.back() == contents);
  }
}

TEST_P(Chunks, CutAnywhereAreRefused) {
  const Bytes contents = three_chunks();
  const Bytes record = packer->pack_bytes(view_of(contents), in_chunks_of(4096));
  std::vector<Bytes> records, restored;
  for (auto end = record.begin() + 1; end != record.end(); ++end) {
    records.emplace_back(record.begin(), end);
  }
  const PackResult result = unpack_all(records, std::ssize(contents), restored);
  for (const PackOutcome& outcome : result.items) ASSERT_TRUE(is_damage(outcome));
  EXPECT_THAT(result.items.back().error->what(), testing::HasSubstr("cut short"));
}

TEST_P(Chunks, ThatATableOrHeaderMisplacesAreRefusedDespiteTheirChecksums) {
  const Bytes contents = three_chunks();
  const Bytes record = packer->pack_bytes(view_of(contents), in_chunks_of(4096));
  std::vector<Bytes> records, restored;
  for (const std::int64_t chunk : {0, 1, 2}) {
    for (const std::int64_t end : {INT64_MIN, std::int64_t{0}, std::ssize(record) + 1, INT64_MAX}) {
      records.push_back(miswritten(record, ChunkLayout::entry_at(chunk), end));
    }
  }
  for (const std::uint32_t chunk_bytes : {0U, 8192U, UINT32_MAX}) {
    records.push_back(miswritten(record, offsetof(codec::Header, detail), chunk_bytes));
  }
  // Its first two chunks are whole, but too short.
  records.push_back(miswritten(record, offsetof(codec::Header, detail), 4097U));
  const PackResult result = unpack_all(records, std::ssize(contents), restored);
  for (std::size_t i = 0; i < records.size(); ++i) EXPECT_TRUE(is_damage(result.items[i])) << i;
}

TEST_P(Chunks, TooFewForTheSizeThatIsClaimedAreRefusedBeforeItIsAllocated) {
  const Bytes record = miswritten(packer->pack_bytes(view_of(three_chunks()), {codec()}),
                                  offsetof(codec::Header, unpacked_bytes), limits::pack_bytes);
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "header", [&] { packer->describe(view_of(record)); }));
}

}  // namespace
}  // namespace framewell::test
