#include "codec/frame/rice.hpp"
#include "codec/packing.hpp"

namespace framewell::test {
namespace {

class FrameCodec : public OnEachPacker {
 protected:
  /// Through the device's own memory. Returns the record, which must be the CPU's too.
  ByteString round_trip(TestPicture& picture, TestPicture* previous = nullptr, int slack = 0,
                        const PackOptions& options = {}) {
    const FrameView& view = picture.view;
    const std::int64_t bound = packed_bound(view, options);
    const Frame before = previous != nullptr ? Frame(put(*previous)) : Frame();
    const PackItem item{.frame = Frame(put(picture)),
                        .previous = before,
                        .output = put(ByteString(bound, std::byte{0x33}))};
    const std::int64_t size = packer->pack({&item, 1}, options).wait().items[0].bytes;
    const ByteString record = get(item.output.data, size);
    EXPECT_LE(size, bound);
    EXPECT_LT(bound, dense_bytes(view) * 101 / 100 + 256);
    EXPECT_TRUE(record ==
                reference_record(
                    {picture.frame(), previous != nullptr ? previous->frame() : Frame()}, options));

    TestPicture back(view.format, view.width, view.height, slack);
    const FrameView room = put(back);
    const UnpackItem reverse{in(put(record)), before, TestPicture::output_of(room)};
    const PackOutcome outcome = packer->unpack({&reverse, 1}, {Codec::frame}).wait().items[0];
    EXPECT_FALSE(outcome.error) << outcome.error->what();
    EXPECT_EQ(outcome.bytes, dense_bytes(view));
    get(room, back);
    EXPECT_TRUE(back.dense() == picture.dense());
    EXPECT_TRUE(back.margins_untouched());
    return record;
  }
};

TEST_P(FrameCodec, EveryFormatComesBackAtAnySizeAndPitch) {
  std::minstd_rand random(7);
  const auto one_of = [&](const std::vector<int>& values) {
    return values[random() % values.size()];
  };
  for (const PixelFormat format : all_pixel_formats()) {
    for (int texture = 0; texture <= static_cast<int>(Texture::noise); ++texture) {
      const int width = one_of({1, 2, 3, 39, 40, 41, 64, 65, 127, 128, 129, 131});
      const int height = one_of({1, 2, 5, 31, 32, 33, 63, 64, 65, 130});
      SCOPED_TRACE(testing::Message() << to_string(format) << " " << width << "x" << height
                                      << ", texture " << texture);
      TestPicture picture(format, width, height, one_of({0, 0, 1, 4, 13, -3}));
      picture.paint(static_cast<Texture>(texture), random() % 50, one_of({16, 16, 12, 10, 3}));
      round_trip(picture, nullptr, one_of({0, 0, 1, 4, -5}));
    }
  }
}

TEST_P(FrameCodec, EveryFormatIsPredictedFromThePreviousFrame) {
  for (const PixelFormat format : all_pixel_formats()) {
    SCOPED_TRACE(to_string(format));
    TestPicture previous(format, 261, 67, 3), picture(format, 261, 67, -1);
    previous.paint(Texture::patchy, 1, 12);
    picture.paint(Texture::patchy, 1, 12);
    // One corner is new and plain, so that some tiles are better off alone.
    for (int at = 0; at < 128 * 64; ++at) picture.byte_at(at % 128, at / 128) = std::byte{64};
    picture.byte_at(131, 50) ^= std::byte{0x80};
    EXPECT_LT(3 * round_trip(picture, &previous).size(), 2 * round_trip(picture).size());
  }
}

TEST_P(FrameCodec, AFrameOfManyTilesComesBack) {
  TestPicture picture(PixelFormat::nv12, 2200, 1400, 8);
  round_trip(picture.paint(Texture::grainy, 3));
}

TEST_P(FrameCodec, TheThinnestFramesDoNotGrow) {
  for (const auto [width, height] : {std::array{1, 16384}, {16384, 1}}) {
    TestPicture picture(PixelFormat::gray8, width, height);
    round_trip(picture.paint(Texture::noise, 1));
    round_trip(picture.paint(Texture::smooth, 1));
  }
}

TEST_P(FrameCodec, TheRecordsSizeFollowsTheContents) {
  const auto bits_for_a_sample = [&](PixelFormat format, Texture texture, int top_bits = 16) {
    TestPicture picture(format, 256, 128);
    return 8.0 * static_cast<double>(round_trip(picture.paint(texture, 2, top_bits)).size() - 64) /
           (256 * 128);
  };
  EXPECT_LT(bits_for_a_sample(PixelFormat::gray8, Texture::flat), 0.01);
  EXPECT_LT(bits_for_a_sample(PixelFormat::gray8, Texture::grainy), 4.2);
  EXPECT_EQ(bits_for_a_sample(PixelFormat::gray8, Texture::noise), 8);
  EXPECT_LT(bits_for_a_sample(PixelFormat::gray16, Texture::grainy), 4.5);
  EXPECT_LT(bits_for_a_sample(PixelFormat::gray16, Texture::grainy, 10), 4.5);
}

TEST_P(FrameCodec, ChecksumsCanBeLeftOut) {
  TestPicture picture(PixelFormat::rgb, 90, 70);
  picture.paint(Texture::grainy, 5);
  EXPECT_FALSE(packer->describe(in(round_trip(picture, nullptr, 0, {.checksum = false}))).checksum);
}

FRAMEWELL_ON_PACKERS(FrameCodec, "cpu", "cuda");

/// A kernel gives each strip so many words of shared memory, and checks nothing.
TEST(RiceCodes, NoStripIsLongerThanItsRoom) {
  using codec::escape_zeros;
  const int wide_bits = codec::tile_rows<std::uint16_t> * (1 + 4 * (escape_zeros + 16));
  EXPECT_LE(wide_bits / 32 + 1, codec::max_strip_words);

  // For 8 bits that bound is too loose, since long codes raise the parameter. So find the dearest
  // row for each sum, and then the dearest 16 rows after any activity.
  constexpr int largest_sum = 4 * 255;
  std::vector<std::vector<int>> dearest(8, std::vector<int>(largest_sum + 1));
  for (int rice = 0; rice < 8; ++rice) {
    for (int count = 0; count < 4; ++count) {
      for (int sum = largest_sum; sum >= 0; --sum) {
        int most = 0;
        for (int zeros = 0; zeros <= escape_zeros && zeros << rice <= std::min(sum, 255); ++zeros) {
          const int own = zeros == escape_zeros ? escape_zeros + 8 : zeros + 1 + rice;
          most = std::max(most, own + dearest[rice][sum - (zeros << rice)]);
        }
        dearest[rice][sum] = most;
      }
    }
  }
  std::array<int, 2 * largest_sum + 1> to_come{};
  for (int rows = 0; rows < 16; ++rows) {
    const auto shorter = to_come;
    for (int level = 0; level <= 2 * largest_sum; ++level) {
      const codec::Activity<std::uint8_t> activity{static_cast<std::uint32_t>(level)};
      const int* bits = dearest[activity.rice_bits()].data();
      const int* rest = &shorter[level / 2];
      int most = 0;
      for (int sum = 0; sum <= largest_sum; ++sum) {
        if (bits[sum] + rest[sum] > most) most = bits[sum] + rest[sum];
      }
      to_come[level] = most + (activity.quiet() ? 1 : 0);
    }
  }
  EXPECT_LE(codec::tile_rows<std::uint8_t> / 16 * std::ranges::max(to_come) / 32 + 1,
            codec::max_strip_words);
}

}  // namespace
}  // namespace framewell::test
