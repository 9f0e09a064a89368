#include <cstring>
#include <fstream>

#include "codec/file/fixture.hpp"
#include "codec/file/parts.hpp"
#include "fuzz/packed/repair.hpp"

namespace framewell::test {
namespace {

using DamagedFile = PackFileTest;
FRAMEWELL_ON_PACKERS(DamagedFile, "cpu", "cuda");

/// Where the head ends, and then each record.
std::vector<std::int64_t> ends_in(const std::filesystem::path& path) {
  const codec::Index index = codec::read_index(os::File(path, os::File::Mode::read)).value();
  std::vector<std::int64_t> ends;
  ends.reserve(index.entries.size() + 1);
  for (const codec::Entry& entry : index.entries) ends.push_back(entry.offset());
  ends.push_back(index.offset);
  return ends;
}

/// A letter for each record: whole, lost with a clear error, or wrong.
std::string fates_in(PackReader reader) {
  std::string fates;
  for (const RecordContents& record : reader.read(0, 1 << 20)) {
    const bool right = text_of(record.bytes) == scene_bytes(small_grey, std::ssize(fates));
    const bool clear = record.error && record.error->code() == ErrorCode::damaged_data;
    fates += right && !record.error ? '+' : clear && record.bytes.empty() ? '-' : '!';
  }
  for (int position = 0; position < reader.count(); ++position) {
    const bool lost = fails(ErrorCode::damaged_data, "record", [&] { reader.frame(position); });
    if (lost != (fates[position] == '-')) fates[position] = '!';
  }
  return fates;
}

template <typename Value>
std::string forged(std::string file, std::int64_t offset, Value value) {
  std::memcpy(file.data() + offset, &value, sizeof value);
  fuzz::repair_checksums(std::as_writable_bytes(std::span(file)));
  return file;
}

TEST_P(DamagedFile, CutAtAnyByteItGivesItsWholeFramesAndThenAnError) {
  write_clip(4, 2);
  const std::string file = file_contents(path);
  const std::vector<std::int64_t> ends = ends_in(path);
  for (std::int64_t size = std::ssize(file) - 1; size >= 0; --size) {
    resize_file(path, size);
    if (size < 4) {
      EXPECT_TRUE(fails(ErrorCode::damaged_data, "clip.fwp is", [&] { open_reader(); }));
      continue;
    }
    PackReader reader = open_reader();
    const auto whole =
        std::count_if(ends.begin() + 1, ends.end(), [&](auto end) { return end <= size; });
    ASSERT_EQ(reader.count(), whole) << size;
    ASSERT_TRUE(reader.damage()) << size;
    EXPECT_THAT(reader.damage()->what(), testing::HasSubstr("cut off or damaged after"));
    EXPECT_EQ(reader.metadata().source, size >= ends[0] ? "door" : "");
    if (whole > 0) {
      ASSERT_EQ(fates_in(std::move(reader)), std::string(whole, '+')) << size;
    }
  }
}

TEST_P(DamagedFile, AChangedByteCostsOnlyTheFramesThatDependOnIt) {
  for (const Codec codec : {Codec::frame, Codec::lz4, Codec::zstd}) {
    const int count = codec == Codec::frame ? 5 : 2;
    const int interval = codec == Codec::frame ? 3 : 1;
    write_clip(count, interval, small_grey, {codec});
    const std::string file = file_contents(path);
    const std::vector<std::int64_t> ends = ends_in(path);
    for (std::int64_t at = 0; at < std::ssize(file); ++at) {
      std::string changed = file;
      changed[at] = static_cast<char>(changed[at] ^ (at % 3 == 0 ? 1 : 1 + at * 37 % 255));
      const auto damaged = folder.write(std::to_string(at), changed);
      const auto hit = std::ranges::upper_bound(ends, at) - ends.begin() - 1;
      const bool in_record = hit >= 0 && hit < count;
      std::string expected(count, '+');
      for (auto i = hit; in_record && i < count && i / interval == hit / interval; ++i) {
        expected[i] = '-';
      }
      PackReader reader(*packer, damaged);
      ASSERT_EQ(reader.damage().has_value(), !in_record) << at;
      ASSERT_EQ(fates_in(std::move(reader)), expected) << at;
      remove(damaged);
    }
  }
}

TEST_P(DamagedFile, AWipedStartCostsOnlyWhatLayThere) {
  write_clip(3, 1);
  const std::string file = file_contents(path).replace(0, 100, 100, '\0');
  PackReader reader(*packer, folder.write("wiped", file));
  EXPECT_TRUE(reader.damage());
  EXPECT_EQ(fates_in(std::move(reader)), "-++");
}

TEST_P(DamagedFile, AFrameBeyondAHoleOfFiveGibibytesIsFound) {
  write_clip(2, 1);
  const std::vector<std::int64_t> ends = ends_in(path);
  const std::string record = file_contents(path).substr(ends[1], ends[2] - ends[1]);
  constexpr std::int64_t far = std::int64_t{5} << 30;
  const std::array entries{codec::Entry(ends[0], codec::RecordKind::key_frame),
                           codec::Entry(far, codec::RecordKind::key_frame)};
  resize_file(path, far);
  std::ofstream(path, std::ios::app)
      << record << text_of(codec::make_index(far + std::ssize(record), entries));
  PackReader reader = open_reader();
  EXPECT_EQ(text_of(reader.bytes(1)), scene_bytes(small_grey, 1));
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "index lists", [&] { reader.bytes(0); }));
}

TEST_P(DamagedFile, AfterALossTheRestIsNotTriedAgainAndAgain) {
  write_clip(40, 100);
  std::string file = file_contents(path);
  file[ends_in(path)[20] + 70] ^= 1;
  PackReader reader(*packer, folder.write("changed", file));
  for (int position = 21; position < 40; ++position) {
    EXPECT_TRUE(fails(ErrorCode::damaged_data, "predicted from record 20, which is damaged",
                      [&] { reader.frame(position); }));
  }
  EXPECT_EQ(reader.totals().records, 20);
}

TEST_P(DamagedFile, LiesWithGoodChecksumsAreNotBelieved) {
  write_clip(3, 3);
  const std::string file = file_contents(path);
  const std::vector<std::int64_t> ends = ends_in(path);
  const auto fates = [&](std::int64_t offset, auto value) {
    PackReader reader(*packer, folder.write("forged", forged(file, offset, value)));
    const std::string prefix = reader.damage() ? "damaged " : "";
    return prefix + fates_in(std::move(reader));
  };
  const std::int64_t entries = ends[3] + 32;
  EXPECT_EQ(fates(24, UINT32_MAX), "damaged +++") << "the length of the source's name";
  EXPECT_EQ(fates(entries - 8, INT64_MAX), "damaged +++") << "the count";
  EXPECT_EQ(fates(entries + 8, ends[0]), "damaged +++") << "an offset that does not rise";
  EXPECT_EQ(fates(entries + 16, std::int64_t{1} << 60), "damaged +++");
  EXPECT_EQ(fates(entries + 8, ends[1] + 1), "+--") << "a predicted frame called a key frame";
  EXPECT_EQ(fates(ends[2] + 16, std::int64_t{1} << 40), "++-") << "a record's length";

  PackWriter(*packer, path, {{Codec::zstd}}).write(view_of(file));
  PackReader bomb(*packer, folder.write("bomb", forged(file_contents(path), ends_in(path)[0] + 24,
                                                       std::int64_t{1} << 39)));
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "record 0", [&] { bomb.info(0); }));
}

TEST_P(DamagedFile, ALaterVersionIsToldFromDamage) {
  write_clip(1, 1);
  const auto later = folder.write("later", forged(file_contents(path), 12, std::uint32_t{2}));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "version 2", [&] { PackReader(*packer, later); }));
}

TEST_P(DamagedFile, AnotherFilesIndexIsNotTakenForItsOwn) {
  write_clip(2, 1);
  const std::string file = file_contents(path);
  PackReader reader(*packer, folder.write("joined", file + file));
  EXPECT_EQ(reader.count(), 2);
  EXPECT_THAT(reader.damage().value().what(), testing::HasSubstr("other data follows"));
}

}  // namespace
}  // namespace framewell::test
