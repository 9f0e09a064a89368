#include "codec/packing.hpp"
#include "codec/record.hpp"

namespace framewell::test {
namespace {

class DamagedFrames : public OnEachPacker {
 protected:
  struct Attempt {
    PackOutcome outcome;
    bool exact = false;
  };

  /// As one batch, with the header left to the kernels where there are any.
  std::vector<Attempt> unpack_all(const std::vector<ByteString>& records,
                                  const TestPicture& original, const Frame& previous = {}) {
    const FrameView& view = original.view;
    std::vector<TestPicture> pictures;
    std::vector<FrameView> rooms;
    std::vector<UnpackItem> items;
    for (const ByteString& record : records) {
      rooms.push_back(put(pictures.emplace_back(view.format, view.width, view.height, 2)));
      items.push_back({in(put(record)), previous, TestPicture::output_of(rooms.back())});
    }
    const PackResult result = packer->unpack(items, {Codec::frame}).wait();
    const ByteString expected = original.dense();
    std::vector<Attempt> attempts;
    for (std::size_t i = 0; i < records.size(); ++i) {
      get(rooms[i], pictures[i]);
      EXPECT_TRUE(pictures[i].margins_untouched()) << i;
      attempts.push_back({result.items[i], pictures[i].dense() == expected});
    }
    return attempts;
  }

  static ByteString resealed(ByteString record, const std::function<void(codec::Header&)>& change) {
    codec::Header header;
    std::memcpy(&header, record.data(), sizeof header);
    change(header);
    std::memcpy(record.data(), &header, sizeof header);
    codec::seal(record.data());
    return record;
  }
};

TEST_P(DamagedFrames, AnyChangedByteIsAnError) {
  for (const Texture texture : {Texture::grainy, Texture::noise}) {
    TestPicture picture(PixelFormat::nv12, 34, 10);
    const ByteString whole = reference_record({picture.paint(texture, 1).frame()});
    std::vector<ByteString> records(whole.size() + 1, whole);
    for (std::size_t at = 0; at < whole.size(); ++at) records[at][at] ^= std::byte{1} << at % 8;
    const auto attempts = unpack_all(records, picture);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      ASSERT_TRUE(attempts[at].outcome.error) << at;
      EXPECT_EQ(attempts[at].outcome.error->code(), ErrorCode::damaged_data) << at;
    }
    EXPECT_TRUE(!attempts.back().outcome.error && attempts.back().exact);
  }
}

TEST_P(DamagedFrames, ARecordThatIsCutShortIsAnError) {
  TestPicture picture(PixelFormat::gray8, 30, 8);
  const ByteString whole = reference_record({picture.paint(Texture::grainy, 1).frame()});
  std::vector<ByteString> records;
  for (auto end = whole.begin(); end != whole.end(); ++end)
    records.emplace_back(whole.begin(), end);
  for (const Attempt& attempt : unpack_all(records, picture)) {
    ASSERT_TRUE(attempt.outcome.error);
    EXPECT_EQ(attempt.outcome.error->code(), ErrorCode::damaged_data);
  }
}

/// The sanitizers watch this one: AddressSanitizer on the CPU, and compute-sanitizer on a GPU.
TEST_P(DamagedFrames, WithoutChecksumsDamageStaysInsideItsBuffers) {
  std::minstd_rand random(11);
  for (const PixelFormat format :
       {PixelFormat::nv12, PixelFormat::rgb, PixelFormat::bayer_rggb16}) {
    TestPicture previous(format, 131, 35), picture(format, 131, 35);
    previous.paint(Texture::grainy, 2, 12);
    picture.paint(Texture::grainy, 2, 12);
    for (int at = 0; at < 128 * 20; ++at) picture.byte_at(at % 128, at / 128) = std::byte(at / 7);
    const ByteString whole =
        reference_record({picture.frame(), previous.frame()}, {.checksum = false});
    std::vector<ByteString> records(100, whole);
    for (std::size_t i = 0; i < records.size(); ++i) {
      // Half of the damage is to the table and the first tile's head.
      const std::size_t at = 64 + random() % (i % 2 == 0 ? 72 : whole.size() - 64);
      const std::size_t end = std::min(whole.size(), at + (i % 5 == 0 ? 400 : 1));
      std::generate(&records[i][at], records[i].data() + end, [&] {
        return static_cast<std::byte>(i % 3 == 0 ? 0 : i % 7 == 0 ? 255 : random() >> 9);
      });
    }
    const auto attempts = unpack_all(records, picture, Frame(put(previous)));
    EXPECT_GT(std::ranges::count_if(
                  attempts, [](const Attempt& each) { return each.outcome.error.has_value(); }),
              40);
  }
}

TEST_P(DamagedFrames, AForgedHeaderIsRefused) {
  TestPicture picture(PixelFormat::gray8, 300, 130);
  const ByteString whole = reference_record({picture.paint(Texture::grainy, 1).frame()});
  using codec::Header;
  const auto attempts =
      unpack_all({resealed(whole, [](Header& h) { h.version = 2; }),
                  resealed(whole, [](Header& h) { h.flags |= codec::is_stored; }),
                  resealed(whole, [](Header& h) { h.flags |= 8; }),
                  resealed(whole, [](Header& h) { h.packed_bytes = 80; }),
                  resealed(whole, [](Header& h) { h.packed_bytes -= 32; }),
                  resealed(whole, [](Header& h) { h.unpacked_bytes = 16; }),
                  resealed(whole, [](Header& h) { std::swap(h.width, h.height); })},
                 picture);
  for (const Attempt& attempt : attempts) ASSERT_TRUE(attempt.outcome.error);
  EXPECT_EQ(attempts[0].outcome.error->code(), ErrorCode::unsupported);
  EXPECT_THAT(attempts.back().outcome.error->what(),
              testing::HasSubstr("another codec, format or size"));
}

TEST_P(DamagedFrames, AFewBytesCannotClaimGigabytes) {
  TestPicture picture(PixelFormat::gray8, 8, 8);
  const ByteString record = resealed(
      reference_record({picture.paint(Texture::flat, 1).frame()}), [](codec::Header& header) {
        codec::set_picture(header, {.format = PixelFormat::rgb16, .width = 16384, .height = 16384});
      });
  const auto refused = [](const auto& call) {
    return fails(ErrorCode::damaged_data, "header is damaged", call);
  };
  ASSERT_TRUE(refused([&] { packer->describe(in(put(record))); }));
  EXPECT_TRUE(refused([&] { packer->unpack_bytes(in(record)); }));
  EXPECT_TRUE(refused([&] { packer->unpack_frame(in(record)); }));
}

TEST_P(DamagedFrames, APredictedFrameNeedsTheRightPreviousOne) {
  TestPicture previous(PixelFormat::i420, 140, 70), picture(PixelFormat::i420, 140, 70);
  previous.paint(Texture::grainy, 4);
  const ByteString record =
      reference_record({picture.paint(Texture::grainy, 4).frame(), previous.frame()});
  EXPECT_TRUE(unpack_all({record}, picture, Frame(put(previous)))[0].exact);
  const auto message = [&](const Frame& given) {
    const auto error = unpack_all({record}, picture, given)[0].outcome.error;
    return error ? std::string(error->what()) : "none";
  };
  EXPECT_THAT(message({}), testing::HasSubstr("pass that as `previous`"));
  previous.byte_at(77, 66) ^= std::byte{1};
  EXPECT_THAT(message(Frame(put(previous))), testing::HasSubstr("another frame than `previous`"));
  previous.byte_at(77, 66) ^= std::byte{1};
  // The top bits of two strips' last samples, which a plain sum would let cancel.
  for (const int x : {3, 7}) previous.byte_at(x, 63) ^= std::byte{0x80};
  EXPECT_THAT(message(Frame(put(previous))), testing::HasSubstr("another frame than `previous`"));
}

FRAMEWELL_ON_PACKERS(DamagedFrames, "cpu", "cuda");

}  // namespace
}  // namespace framewell::test
