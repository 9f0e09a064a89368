#include <cstring>

#include "codec/chunks/chunks.hpp"
#include "codec/chunks/fixture.hpp"

namespace framewell::test {
namespace {

/// Each prints $IN packed.
std::vector<std::string> stock_writers(Codec codec) {
  if (codec == Codec::lz4) {
    return {"lz4 -qc $IN", "lz4 -q -9 -B4 -BD -BX <$IN", "lz4 -qc --content-size $IN",
            "lz4 -q --no-frame-crc -B32 <$IN", "lz4 -q -l <$IN"};
  }
  return {"zstd -qc $IN", "cat $IN | zstd -q -9", "cat $IN | zstd -q --long=27",
          "zstd -qc --no-check --no-content-size --fast=3 $IN"};
}

/// In pieces of `step` bytes.
Bytes streamed(const Bytes& packed, std::size_t step) {
  Bytes contents;
  std::span left(packed);
  codec::stream_foreign(
      [&](std::span<std::byte> to) {
        const std::size_t size = std::min({step, to.size(), left.size()});
        std::copy_n(left.begin(), size, to.begin());
        left = left.subspan(size);
        return size;
      },
      [&](std::span<const std::byte> from) {
        contents.insert(contents.end(), from.begin(), from.end());
      });
  return contents;
}

TEST_P(Chunks, AreReadByTheStockCommandAloneOrJoinedFromAFileOrAPipe) {
  const std::string command(to_string(codec()));
  Bytes all_contents, all_records;
  for (const std::int64_t chunk : {4096, 65536, 4 << 20}) {
    std::vector<Bytes> contents{{}, Bytes(1), textured(Texture::noise, 33)};
    for (const Texture texture : textures) contents.push_back(textured(texture, 140'000));
    const std::vector<Bytes> records = pack_all(contents, in_chunks_of(chunk));
    EXPECT_EQ(printed_by(command + " -dc $IN", records[0]), Bytes());
    for (std::size_t i = 0; i < records.size(); ++i) {
      all_contents = joined(std::move(all_contents), contents[i]);
      all_records = joined(std::move(all_records), records[i]);
    }
  }
  EXPECT_TRUE(same(printed_by(command + " -dc $IN", all_records), all_contents));
  EXPECT_TRUE(same(printed_by("cat $IN | " + command + " -d", all_records), all_contents));
}

TEST_P(Chunks, OfTheStockCommandAreReadOnTheCpu) {
  for (const Bytes& contents : {Bytes(), textured(Texture::patchwork, 200'000)}) {
    for (const std::string& writer : stock_writers(codec())) {
      const Bytes packed = printed_by(writer, contents);
      const RecordInfo info = packer->describe(view_of(packed));
      EXPECT_EQ(info.version, 0);
      EXPECT_EQ(info.codec, codec());
      EXPECT_EQ(info.checksum, writer.find("--no-") == writer.npos && !writer.ends_with("-l <$IN"));
      EXPECT_EQ(info.packed_bytes, std::ssize(packed));
      EXPECT_EQ(info.unpacked_bytes, std::ssize(contents));
      std::vector<Bytes> restored;
      EXPECT_FALSE(unpack_all({packed}, std::ssize(contents), restored).on_gpu);
      EXPECT_TRUE(same(restored[0], contents)) << writer;
    }
  }
}

class ForeignBytes : public testing::Test {
 protected:
  Packer packer{Runtime({.devices = "cpu"})};
};

TEST_F(ForeignBytes, MayBeFramesOfEveryKindInPiecesOfAnySize) {
  const Bytes part = textured(Texture::repeats, 3000);
  const Bytes skippable = printed_by(R"(printf 'P*M\030\003\0\0\0abc')", {});
  Bytes packed = skippable, contents;
  for (const Codec codec : {Codec::lz4, Codec::zstd}) {
    for (const std::string& writer : stock_writers(codec)) {
      packed = joined(joined(packed, printed_by(writer, part)),
                      packer.pack_bytes(view_of(part), {codec}));
      contents = joined(joined(contents, part), part);
    }
  }
  EXPECT_TRUE(same(packer.unpack_bytes(view_of(packed)), contents));
  for (const std::size_t step : {1, 7, 1 << 20})
    EXPECT_TRUE(same(streamed(packed, step), contents));
}

TEST_F(ForeignBytes, MayBeLargerThanABlockAndThanAStreamedPiece) {
  const Bytes contents = joined(Bytes(9 << 20), textured(Texture::repeats, 9000));
  for (const char* writer : {"lz4 -q -l <$IN", "lz4 -q <$IN", "zstd -qc $IN"}) {
    const Bytes packed = printed_by(writer, contents);
    EXPECT_TRUE(same(streamed(packed, 1 << 20), contents)) << writer;
    EXPECT_TRUE(same(packer.unpack_bytes(view_of(packed)), contents)) << writer;
  }
}

TEST_F(ForeignBytes, ThatAreCutChangedOrFollowedByOthersAreRefused) {
  const Bytes contents = textured(Texture::repeats, 400);
  for (const char* writer : {"lz4 -q -B4 -c $IN", "zstd -qc $IN"}) {
    const Bytes packed = printed_by(writer, contents);
    for (std::int64_t at = 0; at < std::ssize(packed); ++at) {
      EXPECT_TRUE(fails(ErrorCode::damaged_data, at < 4 ? "" : "cut short",
                        [&] {
                          packer.unpack_bytes({packed.data(), at});
                        }))
          << writer << at;
      Bytes changed = packed;
      changed[at] = ~changed[at];
      // A match may be moved to equal bytes.
      try {
        EXPECT_EQ(packer.unpack_bytes(view_of(changed)), contents) << writer << at;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::damaged_data) << writer << at;
      }
    }
    EXPECT_TRUE(fails(ErrorCode::damaged_data, "byte " + std::to_string(packed.size()),
                      [&] { streamed(joined(packed, contents), 100); }));
  }
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "empty", [] { streamed({}, 1); }));
}

TEST_F(ForeignBytes, TakeNoMemoryThatTheyWereNotGiven) {
  // A terabyte is claimed, with a window of a kibibyte, for a block of one byte.
  const Bytes boast = printed_by(R"(printf '\50\265\57\375\300\0\0\0\0\0\0\1\0\0\11\0\0x')", {});
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "damaged", [&] { packer.describe(view_of(boast)); }));

  const Bytes wide = printed_by("cat $IN | zstd -q --long=28", Bytes(10));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "128 MiB", [&] { streamed(wide, 100); }));

  const Bytes bomb = printed_by("head -c 50000000 /dev/zero | zstd -q -1", {});
  Bytes room(1000);
  const UnpackItem item{.record = view_of(bomb), .bytes = {room.data(), std::ssize(room)}};
  const PackOutcome outcome = packer.unpack({&item, 1}).wait().items[0];
  ASSERT_TRUE(outcome.error);
  EXPECT_THAT(outcome.error->what(), testing::HasSubstr("more than the output's 1000 bytes"));
  EXPECT_EQ(packer.describe(view_of(bomb)).unpacked_bytes, 50'000'000);
}

TEST_F(ForeignBytes, ThatNeedADictionarySaySo) {
  const Bytes packed = printed_by(R"(printf '\50\265\57\375\41\7\1\11\0\0x')", {});
  EXPECT_TRUE(fails(ErrorCode::unsupported, "dictionary", [&] { streamed(packed, 100); }));
}

}  // namespace
}  // namespace framewell::test
