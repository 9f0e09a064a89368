#include <thread>

#include "codec/packing.hpp"

namespace framewell::test {
namespace {

using Packers = OnEachPacker;

TEST_P(Packers, AnyCodecTakesAFrameFromAndToEitherMemory) {
  TestPicture picture(PixelFormat::i420, 151, 71, -3);
  picture.paint(Texture::grainy, 1);
  for (const Codec codec : {Codec::frame, Codec::lz4, Codec::zstd}) {
    for (int places = 0; places < 8; ++places) {
      SCOPED_TRACE(testing::Message() << to_string(codec) << places);
      ByteString record(packed_bound(picture.view, {codec}));
      const PackItem item{
          .frame = places & 1 ? Frame(put(picture)) : picture.frame(),
          .output = places & 2 ? put(record) : OutputBytes{record.data(), std::ssize(record)}};
      packer->pack({&item, 1}, {codec});

      TestPicture back(PixelFormat::i420, 151, 71, places % 3 == 0 ? -2 : 5);
      const FrameView room = places & 4 ? put(back) : back.view;
      const UnpackItem reverse{.record = in(item.output), .frame = TestPicture::output_of(room)};
      EXPECT_FALSE(packer->unpack({&reverse, 1}).wait().items[0].error);
      if (places & 4) get(room, back);
      EXPECT_TRUE(back.dense() == picture.dense() && back.margins_untouched());
      EXPECT_TRUE(packer->unpack_bytes(in(item.output)) == picture.dense());
    }
  }
}

TEST_P(Packers, ARecordDescribesItselfWhereverItLies) {
  TestPicture picture(PixelFormat::i420_10, 50, 20);
  picture.view.matrix = ColorMatrix::bt2020;
  picture.view.range = ColorRange::full;
  picture.view.rotation = 270;
  picture.view.mirrored = true;
  picture.view.bits = 12;
  const ByteString record = reference_record(
      {.frame = picture.paint(Texture::smooth, 1).frame(), .time = 1.25, .index = 1LL << 40});
  for (const BytesView& view : {in(record), in(put(record))}) {
    const RecordInfo info = packer->describe(view);
    EXPECT_EQ(std::tuple(info.version, info.codec, info.checksum, info.predicted, info.packed_bytes,
                         info.unpacked_bytes, info.time, info.index),
              std::tuple(1, Codec::frame, true, false, std::ssize(record), 3000, 1.25, 1LL << 40));
    const Frame frame = packer->unpack_frame(view);
    const FrameView& got = frame.view();
    EXPECT_EQ(std::tuple(got.format, got.width, got.height, got.matrix, got.range, got.rotation,
                         got.mirrored, got.bits, got.location.gpu),
              std::tuple(PixelFormat::i420_10, 50, 20, ColorMatrix::bt2020, ColorRange::full, 270,
                         true, 12, device->gpu()));
    EXPECT_TRUE(packer->unpack_bytes(in(packer->pack_frame(frame))) == picture.dense());
  }
}

TEST_P(Packers, ABatchMayPredictFromItsOwnOutputs) {
  std::vector<TestPicture> pictures;
  std::vector<ByteString> records;
  for (int i = 0; i < 6; ++i) {
    pictures.emplace_back(PixelFormat::nv12, 200, 70).paint(Texture::grainy, i / 3);
    pictures[i].byte_at(i, i) = std::byte{0};
    records.push_back(
        reference_record({pictures[i].frame(), i % 3 == 0 ? Frame() : pictures[i - 1].frame()}));
  }
  // One buffer serves in place, two take turns, and six keep every frame.
  for (const int buffers : {1, 2, 6}) {
    std::vector<TestPicture> backs;
    std::vector<FrameView> rooms;
    rooms.reserve(buffers);
    for (int i = 0; i < buffers; ++i)
      rooms.push_back(put(backs.emplace_back(PixelFormat::nv12, 200, 70)));
    std::vector<UnpackItem> items;
    items.reserve(6);
    for (int i = 0; i < 6; ++i) {
      items.push_back({in(put(records[i])), i % 3 == 0 ? Frame() : Frame(rooms[(i - 1) % buffers]),
                       TestPicture::output_of(rooms[i % buffers])});
    }
    for (const PackOutcome& outcome : packer->unpack(items, {Codec::frame}).wait().items)
      EXPECT_FALSE(outcome.error);
    for (int i = 6 - buffers; i < 6; ++i) {
      get(rooms[i % buffers], backs[i % buffers]);
      EXPECT_TRUE(backs[i % buffers].dense() == pictures[i].dense()) << buffers << " " << i;
    }
  }
}

TEST_P(Packers, ABatchMixesFormatsSizesAndBytesAndFailsItemByItem) {
  std::vector<TestPicture> pictures;
  pictures.emplace_back(PixelFormat::p010, 260, 70).paint(Texture::grainy, 1, 10);
  pictures.emplace_back(PixelFormat::gray8, 1, 1).paint(Texture::flat, 1);
  pictures.emplace_back(PixelFormat::bgra, 100, 66).paint(Texture::smooth, 1);
  pictures.emplace_back(PixelFormat::gray8, 90, 9).paint(Texture::smooth, 1);
  std::vector<PackItem> items;
  items.reserve(pictures.size());
  for (TestPicture& picture : pictures)
    items.push_back(
        {.frame = Frame(put(picture)), .output = put(ByteString(packed_bound(picture.view)))});
  const ByteString plain = pictures[3].dense();
  items[3] = {.bytes = in(plain), .output = put(ByteString(packed_bound(std::ssize(plain))))};
  const PackResult packed = packer->pack(items).wait();

  std::vector<UnpackItem> reverse;
  for (std::size_t i = 0; i < items.size(); ++i) {
    EXPECT_EQ(packer->describe(in(items[i].output)).packed_bytes, packed.items[i].bytes);
    reverse.push_back(
        {.record = in(items[i].output), .bytes = put(ByteString(dense_bytes(pictures[i].view)))});
  }
  reverse[1].bytes.size = 0;
  const PackResult unpacked = packer->unpack(reverse).wait();
  EXPECT_THAT(unpacked.items[1].error->what(),
              testing::HasSubstr("holds 1 bytes, but there is room for 0"));
  for (const int i : {0, 2, 3})
    EXPECT_TRUE(get(reverse[i].bytes.data, unpacked.items[i].bytes) == pictures[i].dense()) << i;
  EXPECT_TRUE(packer->pack(std::span<const PackItem>()).wait().items.empty());
}

TEST_P(Packers, ALoopAllocatesNothingAndTheLedgerEndsAtZero) {
  TestPicture picture(PixelFormat::nv12, 130, 66);
  picture.paint(Texture::grainy, 1);
  const auto allocations_after = [&](int turns) {
    for (int i = 0; i < turns; ++i) packer->unpack_frame(in(packer->pack_frame(picture.frame())));
    const MemoryReport report = runtime->memory();
    return report.host.allocations + report.pinned.allocations + report.gpu.allocations;
  };
  const std::int64_t warm = allocations_after(2);
  EXPECT_GT(warm, 0);
  EXPECT_EQ(allocations_after(30), warm);
  packer.reset();
  const MemoryReport report = runtime->memory();
  EXPECT_EQ(report.host.bytes + report.pinned.bytes + report.gpu.bytes, 0);
}

TEST_P(Packers, ThreadsShareOne) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] {
      TestPicture picture(PixelFormat::gray8, 600, 40);
      for (unsigned turn = 0; turn < 3; ++turn) {
        const ByteString record =
            packer->pack_frame(picture.paint(Texture::grainy, 3 * seed + turn).frame());
        EXPECT_TRUE(packer->unpack_bytes(in(record)) == picture.dense());
      }
    });
  }
}

TEST_P(Packers, WrongArgumentsAreNamed) {
  TestPicture picture(PixelFormat::gray8, 64, 64), other(PixelFormat::gray8, 64, 32);
  ByteString room(5000);
  const OutputBytes output{room.data(), 5000};
  const auto refused = [&](const PackItem& item, std::string_view text,
                           const PackOptions& options = {}) {
    return fails(ErrorCode::invalid_argument, text, [&] { packer->pack({&item, 1}, options); });
  };
  EXPECT_TRUE(refused({.frame = picture.frame(), .output = {room.data(), 4159}}, "may take 4160"));
  EXPECT_TRUE(refused({.frame = picture.frame(), .output = {nullptr, 5000}}, "null pointer"));
  EXPECT_TRUE(refused({.frame = picture.frame(), .previous = other.frame(), .output = output},
                      "from a 64x32"));
  EXPECT_TRUE(refused({.frame = picture.frame(), .bytes = in(room), .output = output}, "give one"));
  EXPECT_TRUE(refused({.bytes = {room.data(), 100}, .output = output}, "overlap"));
  EXPECT_TRUE(refused({.bytes = {&output, 8}, .output = output}, "frames alone", {Codec::frame}));
  EXPECT_TRUE(
      refused({.bytes = {&output, 8}, .output = output}, "4 KiB to 4 MiB", {.chunk_bytes = 100}));
  EXPECT_TRUE(
      refused({.frame = picture.frame(), .output = {room.data(), 5000, {.gpu = 5}}}, "GPU 5"));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "1 TiB", [] { packed_bound(1LL << 41); }));
  EXPECT_TRUE(
      fails(ErrorCode::damaged_data, "not a packed record", [&] { packer->describe(in(room)); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "GPU 9", [&] { Packer(*runtime, {.gpu = 9}); }));
  if (!device->is_gpu()) return;
  OutputBytes askew = put(room);
  askew = {static_cast<std::byte*>(askew.data) + 4, 4900, askew.location};
  EXPECT_TRUE(refused({.frame = picture.frame(), .output = askew}, "multiple of 16"));
}

FRAMEWELL_ON_PACKERS(Packers, "cpu", "lazy", "cuda");

}  // namespace
}  // namespace framewell::test
