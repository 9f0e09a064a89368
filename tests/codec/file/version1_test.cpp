#include <map>
#include <random>

#include "codec/file/fixture.hpp"
#include "fuzz/packed/exercise.hpp"
#include "fuzz/packed/repair.hpp"

/// The files in version1/ were written once, and every later version must read them.
namespace framewell::test {
namespace {

using Version1 = PackFileTest;
FRAMEWELL_ON_PACKERS(Version1, "cpu", "cuda");

const std::map<std::string, std::string_view>& version1_files() {
  using namespace std::string_view_literals;
  static const std::map<std::string, std::string_view> files{
#include "samples.inc"
  };
  return files;
}

PackReader version1_reader(const Packer& packer, const TempFolder& folder,
                           const std::string& name) {
  PackReader reader(packer, folder.write(name, version1_files().at(name)));
  EXPECT_FALSE(reader.damage());
  return reader;
}

TEST_P(Version1, EachFormatKeepsItsNumber) {
  constexpr std::array names{
      "nv12",         "p010",         "i420",         "i422",        "i444",         "i420_10",
      "i422_10",      "i444_10",      "i444_16",      "rgb",         "bgr",          "rgba",
      "bgra",         "gray8",        "gray16",       "rgb_float32", "gray_float32", "i420_16",
      "i422_16",      "rgb16",        "bayer_rggb8",  "bayer_bggr8", "bayer_grbg8",  "bayer_gbrg8",
      "bayer_rggb16", "bayer_bggr16", "bayer_grbg16", "bayer_gbrg16"};
  PackReader reader = version1_reader(*packer, folder, "formats.fwp");
  ASSERT_EQ(reader.count(), names.size());
  for (int number = 0; number < reader.count(); ++number) {
    const FrameView picture{.format = static_cast<PixelFormat>(number), .width = 27, .height = 13};
    EXPECT_EQ(to_string(picture.format), names[number]);
    const Frame frame = reader.frame(number).frame;
    EXPECT_EQ(frame.view().format, picture.format);
    EXPECT_EQ(pixels(frame), scene_bytes(picture, 0)) << names[number];
  }
}

TEST_P(Version1, PredictedFramesAndTheirTags) {
  PackReader reader = version1_reader(*packer, folder, "predicted.fwp");
  EXPECT_EQ(reader.metadata().frame_rate, 12.5);
  EXPECT_EQ(reader.metadata().source, "line 3");
  EXPECT_THAT(reader.metadata().tags, testing::ElementsAre(testing::Pair("shift", "night")));
  const std::array<FrameView, 2> pictures{FrameView{.format = PixelFormat::nv12,
                                                    .width = 133,
                                                    .height = 67,
                                                    .matrix = ColorMatrix::bt709,
                                                    .range = ColorRange::full,
                                                    .rotation = 90},
                                          FrameView{.format = PixelFormat::bayer_grbg16,
                                                    .width = 133,
                                                    .height = 67,
                                                    .matrix = ColorMatrix::bt2020,
                                                    .rotation = 180,
                                                    .mirrored = true,
                                                    .bits = 12}};
  const auto tags = [](const FrameView& view) {
    return std::tie(view.format, view.width, view.height, view.matrix, view.range, view.rotation,
                    view.mirrored, view.bits);
  };
  ASSERT_EQ(reader.count(), 6);
  for (int position = 5; position >= 0; --position) {
    const SourceFrame frame = reader.frame(position);
    EXPECT_EQ(reader.info(position).predicted, position % 3 != 0);
    EXPECT_EQ(frame.index, 100 + position);
    EXPECT_EQ(frame.time, (100 + position) / 12.5);
    EXPECT_EQ(tags(frame.frame.view()), tags(pictures[position / 3]));
    EXPECT_EQ(pixels(frame.frame), scene_bytes(pictures[position / 3], position));
  }
}

TEST_P(Version1, NoiseAndUnusedLowBitsWithoutChecksums) {
  PackReader reader = version1_reader(*packer, folder, "noise.fwp");
  EXPECT_FALSE(reader.info(0).checksum);
  EXPECT_EQ(pixels(reader.frame(0).frame), noise_bytes(20 * 12, 1));
  EXPECT_EQ(pixels(reader.frame(1).frame), scene_bytes(small_grey, 0));
  const FrameView ten_bits{.format = PixelFormat::p010, .width = 27, .height = 13};
  std::string patchy = scene_bytes(ten_bits, 0).replace(100, 20, noise_bytes(20, 3));
  for (std::size_t low = 0; low < patchy.size(); low += 2) patchy[low] &= '\xC0';
  EXPECT_EQ(pixels(reader.frame(2).frame), patchy);
}

TEST_P(Version1, Lz4AndZstandard) {
  for (const Codec codec : {Codec::lz4, Codec::zstd}) {
    PackReader reader = version1_reader(*packer, folder, std::string(to_string(codec)) + ".fwp");
    ASSERT_EQ(reader.count(), 3);
    EXPECT_EQ(reader.info(0).codec, codec);
    EXPECT_EQ(text_of(reader.bytes(0)), std::string(8192, 'a') + noise_bytes(100, 2));
    EXPECT_EQ(text_of(reader.bytes(1)), "");
    EXPECT_EQ(pixels(reader.frame(2).frame), scene_bytes(small_grey, 0));
  }
}

/// A moment of the fuzzer's work, without its guidance, for any compiler.
TEST_P(Version1, MutantsAreReadOrRefused) {
  std::minstd_rand random;
  for (const auto& [name, file] : version1_files()) {
    int unpacked = 0;
    int refused = 0;
    for (int round = 0; round < 40; ++round) {
      std::string mutant(file);
      for (int change = 0; change < 2; ++change) {
        mutant[random() % mutant.size()] = static_cast<char>(random());
      }
      fuzz::repair_checksums(std::as_writable_bytes(std::span(mutant)));
      const fuzz::Tally tally = fuzz::exercise_packed(*packer, folder.write("mutant", mutant));
      unpacked += tally.unpacked;
      refused += tally.refused;
    }
    EXPECT_GT(unpacked, 0) << name;
    EXPECT_GT(refused, 0) << name;
  }
}

}  // namespace
}  // namespace framewell::test
