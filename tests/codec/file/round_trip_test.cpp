#include <cmath>

#include <framewell/limits.hpp>

#include "codec/file/fixture.hpp"

namespace framewell::test {
namespace {

using PackedFile = PackFileTest;
FRAMEWELL_ON_PACKERS(PackedFile, "cpu", "lazy", "cuda");

constexpr FrameView odd_i420{.format = PixelFormat::i420, .width = 131, .height = 67};

std::string prediction_pattern(PackReader& reader) {
  std::string pattern;
  for (std::int64_t position = 0; position < reader.count(); ++position) {
    const RecordInfo info = reader.info(position);
    pattern += !info.frame ? 'b' : info.predicted ? 'p' : 'K';
  }
  return pattern;
}

TEST_P(PackedFile, GivesAnyFrameInAnyOrder) {
  write_clip(9, 4, odd_i420);
  PackReader reader = open_reader();
  EXPECT_FALSE(reader.damage());
  EXPECT_EQ(prediction_pattern(reader), "KpppKpppK");
  for (const int position : {7, 7, 0, 1, 3, 2, 8, 5, 6}) {
    const SourceFrame frame = reader.frame(position);
    EXPECT_EQ(pixels(frame.frame), scene_bytes(odd_i420, position));
    EXPECT_EQ(frame.frame.view().location.gpu, runtime->devices()[0].gpu);
    EXPECT_EQ(frame.index, position);
    EXPECT_EQ(frame.time, position / 10.0);
    EXPECT_EQ(text_of(reader.bytes(8 - position)), scene_bytes(odd_i420, 8 - position));
  }
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "no record 9: it has 9", [&] { reader.frame(9); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "no record -1", [&] { reader.read(-1, 0); }));
}

TEST_P(PackedFile, ReadInOrderUnpacksEachRecordOnce) {
  write_clip(30, 100);
  PackReader reader = open_reader();
  for (int position = 0; position < 30;) {
    EXPECT_EQ(pixels(reader.frame(position).frame), scene_bytes(small_grey, position));
    const auto batch = reader.read(++position, 4 * unpacked_bytes(small_grey));
    EXPECT_EQ(batch.size(), 4);
    for (const RecordContents& record : batch) {
      EXPECT_EQ(text_of(record.bytes), scene_bytes(small_grey, position++));
    }
  }
  EXPECT_EQ(reader.totals().records, 30);
}

TEST_P(PackedFile, ADecodingLoopAllocatesNothing) {
  write_clip(8, 4, odd_i420);
  PackReader reader = open_reader();
  const auto allocations_after = [&](int rounds) {
    for (int step = 0; step < 8 * rounds; ++step) reader.frame(step % 8);
    for (int round = 0; round < rounds; ++round) reader.read(0, 1 << 20);
    const MemoryReport memory = runtime->memory();
    return memory.host.allocations + memory.pinned.allocations + memory.gpu.allocations;
  };
  const std::int64_t warm = allocations_after(3);
  EXPECT_GT(warm, 0);
  EXPECT_EQ(allocations_after(20), warm);
}

TEST_P(PackedFile, MixesSizesFormatsAndBytes) {
  constexpr FrameView deep{.format = PixelFormat::gray16, .width = 20, .height = 12, .bits = 12};
  const std::string note = "odd";
  const std::vector<PackItem> items{{.frame = scene(small_grey, 0)}, {.bytes = view_of(note)},
                                    {.frame = scene(small_grey, 1)}, {.frame = scene(deep, 0)},
                                    {.bytes = view_of(note)},        {.frame = scene(deep, 1)},
                                    {.frame = scene(odd_i420, 0)},   {.bytes = {}}};
  const PackMetadata metadata{29.97, "d\xC3\xB6r\n", {{"", ""}, {"line", std::string("3\0a", 3)}}};
  PackWriter writer(*packer, path, {{.codec = Codec::frame}, 10, metadata});
  writer.write(items);
  writer.close();
  EXPECT_EQ(writer.totals().packed_bytes, file_size(path));

  PackReader reader = open_reader();
  EXPECT_EQ(prediction_pattern(reader), "KbpKbpKb");
  EXPECT_EQ(reader.frame_count(), 5);
  EXPECT_EQ(reader.metadata().frame_rate, metadata.frame_rate);
  EXPECT_EQ(reader.metadata().source, metadata.source);
  EXPECT_EQ(reader.metadata().tags, metadata.tags);
  const auto records = reader.read(0, 1 << 20);
  ASSERT_EQ(records.size(), items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    EXPECT_EQ(text_of(records[i].bytes), items[i].frame.empty()
                                             ? note.substr(0, items[i].bytes.size)
                                             : pixels(items[i].frame));
  }
  EXPECT_EQ(reader.totals().unpacked_bytes, writer.totals().unpacked_bytes);
  EXPECT_EQ(pixels(reader.frame(5).frame), scene_bytes(deep, 1));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "holds bytes", [&] { reader.frame(1); }));
}

TEST_P(PackedFile, ABorrowedFrameMayBeOverwrittenOnReturn) {
  PackWriter writer(*packer, path, {.key_interval = 10});
  for (int step = 0; step < 3; ++step) {
    // Each takes the memory that the one before gave back.
    const Frame lent = runtime->upload(scene(odd_i420, step));
    lent.wait();
    writer.write(Frame(lent.view()));
  }
  std::string buffer = scene_bytes(odd_i420, 0);
  FrameView view = odd_i420;
  view.planes[0].data = buffer.data();
  for (int step = 3; step < 6; ++step) {
    std::ranges::copy(scene_bytes(odd_i420, step), buffer.begin());
    writer.write(Frame(view));
  }
  writer.close();
  PackReader reader = open_reader();
  EXPECT_EQ(prediction_pattern(reader), "Kppppp");
  for (int step = 0; step < 6; ++step) {
    EXPECT_EQ(text_of(reader.bytes(step)), scene_bytes(odd_i420, step));
  }
}

TEST_P(PackedFile, AFrameWithAnOwnerMayBeOverwrittenToo) {
  PackWriter writer(*packer, path, {.key_interval = 10});
  const auto buffer = std::make_shared<std::string>(scene_bytes(odd_i420, 0));
  FrameView view = odd_i420;
  view.planes[0].data = buffer->data();
  for (int step = 0; step < 3; ++step) {
    std::ranges::copy(scene_bytes(odd_i420, step), buffer->begin());
    writer.write(Frame(view, buffer));
  }
  writer.close();
  PackReader reader = open_reader();
  EXPECT_EQ(prediction_pattern(reader), "Kpp");
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(text_of(reader.bytes(step)), scene_bytes(odd_i420, step));
  }
}

TEST_P(PackedFile, TheFlattestContentsAreNotTakenForALie) {
  constexpr FrameView large{.format = PixelFormat::gray8, .width = 2048, .height = 2048};
  const std::string zeros(unpacked_bytes(large), '\0');
  for (const Codec codec : {Codec::frame, Codec::lz4, Codec::zstd}) {
    PackWriter(*packer, path, {{.codec = codec, .chunk_bytes = limits::pack_chunk_bytes}})
        .write(frame_of(large, zeros));
    EXPECT_TRUE(text_of(open_reader().bytes(0)) == zeros);
  }
}

TEST_P(PackedFile, TakesRecordsAsTheyAre) {
  std::vector<std::string> records;
  for (int step = 0; step < 2; ++step) {
    std::vector<char> room(packed_bound(small_grey));
    const PackItem item{.frame = scene(small_grey, step),
                        .previous = step == 0 ? Frame() : scene(small_grey, 0),
                        .index = 40 + step,
                        .output = {room.data(), std::ssize(room)}};
    records.emplace_back(room.data(), packer->pack({&item, 1}).wait().items[0].bytes);
  }
  PackWriter writer(*packer, path, {.key_interval = 10});
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "start at a key frame",
                    [&] { writer.write_record(view_of(records[1])); }));
  EXPECT_TRUE(fails(ErrorCode::damaged_data, "cut short", [&] {
    writer.write_record({records[0].data(), 70});
  }));
  writer.write(scene(small_grey, 5));
  for (const std::string& record : records) writer.write_record(view_of(record));
  writer.write(scene(small_grey, 2));
  writer.close();
  EXPECT_THAT(file_contents(path), testing::HasSubstr(records[0] + records[1]));
  PackReader reader = open_reader();
  EXPECT_EQ(prediction_pattern(reader), "KKpK");
  EXPECT_EQ(reader.frame(3).index, 42);

  PackReader bare(*packer, folder.write("records", records[0] + records[1]));
  EXPECT_FALSE(bare.damage());
  EXPECT_EQ(pixels(bare.frame(1).frame), scene_bytes(small_grey, 1));
}

TEST_P(PackedFile, BadOptionsLeaveTheOldFile) {
  folder.write("clip.fwp", "precious");
  const auto refuses = [&](ErrorCode code, const char* text, const PackWriterOptions& options) {
    return fails(code, text, [&] { PackWriter(*packer, path, options); });
  };
  EXPECT_TRUE(refuses(ErrorCode::invalid_argument, "key interval", {.key_interval = 0}));
  EXPECT_TRUE(refuses(ErrorCode::invalid_argument, "chunk", {{.chunk_bytes = 1}}));
  EXPECT_TRUE(refuses(ErrorCode::invalid_argument, "frame rate", {.metadata = {NAN}}));
  EXPECT_TRUE(refuses(ErrorCode::limit_exceeded, "metadata",
                      {.metadata = {.source = std::string(limits::pack_metadata_bytes, 'a')}}));
  EXPECT_EQ(file_contents(path), "precious");

  const std::string longest(limits::pack_metadata_bytes - 16, 'a');
  PackWriter(*packer, path, {.metadata = {.source = longest}}).close();
  EXPECT_EQ(open_reader().metadata().source.size(), longest.size());
}

TEST_P(PackedFile, AFullDiskIsSaidByEveryLaterCall) {
  PackWriter writer(*packer, "/dev/full");
  const auto is_full = [](const auto& call) { return fails(ErrorCode::io, "No space left", call); };
  EXPECT_TRUE(is_full([&] { writer.write(scene(small_grey, 0)); }));
  EXPECT_TRUE(is_full([&] { writer.write(BytesView{}); }));
  EXPECT_TRUE(is_full([&] { writer.close(); }));
}

TEST_P(PackedFile, WhatIsNoneIsRefusedWithTheReason) {
  const auto refuses = [&](ErrorCode code, const char* text, const std::filesystem::path& file) {
    EXPECT_FALSE(is_packed_file(file));
    return fails(code, text, [&] { PackReader(*packer, file); });
  };
  EXPECT_TRUE(refuses(ErrorCode::unreadable_source, "No such file", path));
  EXPECT_TRUE(refuses(ErrorCode::unreadable_source, "a folder", folder.path()));
  EXPECT_TRUE(refuses(ErrorCode::damaged_data, "is empty", folder.write("empty", "")));
  write_clip(2, 1);
  EXPECT_TRUE(refuses(ErrorCode::damaged_data, "not a packed file",
                      folder.write("archive", std::string(512, 'a') + file_contents(path))));
}

}  // namespace
}  // namespace framewell::test
