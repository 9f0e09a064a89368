extern "C" {
#include <libavutil/crc.h>
}

#include <fmt/core.h>

#include <random>

#include "core/os.hpp"
#include "video/fixture.hpp"
#include "video/loopback.hpp"
#include "warp/frames.hpp"

namespace framewell::test {
namespace {

using namespace std::string_literals;

constexpr std::array jpeg_clips{"progressive.jpg", "restarts.jpg", "rgb.jpg", "cmyk.jpg",
                                "gray.jpg"};

Frame decoded(const std::string& image, const DecodeOptions& options = {}) {
  return decode_image(std::as_bytes(std::span(image)), options);
}

std::string encoded(const Frame& frame, const EncodeOptions& options = {}) {
  const std::vector<std::byte> image = encode_image(frame, options);
  return {reinterpret_cast<const char*>(image.data()), image.size()};
}

std::string big_endian(std::size_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

std::string png_chunk(const std::string& body) {
  const std::uint32_t sum =
      ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX,
              reinterpret_cast<const std::uint8_t*>(body.data()), body.size());
  return big_endian(body.size() - 4, 4) + body + big_endian(sum, 4);
}

/// A JPEG with one more segment at its start.
std::string with_segment(const std::string& jpeg, char marker, const std::string& fields) {
  return "\xff\xd8\xff"s + marker + big_endian(fields.size() + 2, 2) + fields + jpeg.substr(2);
}

/// Its header claims this size.
std::string claiming(std::string image, int width, int height) {
  if (image.starts_with("\xff")) {
    return image.replace(image.find("\xff\xc0") + 5, 4,
                         big_endian(height, 2) + big_endian(width, 2));
  }
  const std::string size = big_endian(width, 4) + big_endian(height, 4);
  return image.replace(8, 25, png_chunk("IHDR" + size + image.substr(24, 5)));
}

class Images : public VideoTest {
 protected:
  void expect_as_its_file(const std::string& image) {
    const Frame ours = decoded(image);
    const Frame files = open(folder.write("image.jpg", image))->read().value().frame;
    const auto tags = [](const FrameView& v) {
      return std::tuple(v.format, v.width, v.height, v.matrix, v.range, v.rotation, v.mirrored);
    };
    EXPECT_EQ(tags(ours.view()), tags(files.view()));
    EXPECT_TRUE(rgb_bytes(ours) == rgb_bytes(files));
  }

  static testing::AssertionResult refused(const std::string& image, ErrorCode code,
                                          std::string_view text) {
    return fails(code, text, [&] { decoded(image); });
  }

  const Frame noise = noise_frame({.width = 21, .height = 14}, 1);
  const std::string jpeg = encoded(noise);
  const std::string png = encoded(noise, {.format = ImageFormat::png});
};

TEST_F(Images, EveryKindOfJpegIsTheFrameOfItsFile) {
  for (const char* name : jpeg_clips) {
    SCOPED_TRACE(name);
    expect_as_its_file(clip(name));
    EXPECT_LE(distance(pixel(to_rgb(decoded(clip(name))), 4, 4),
                       name == "gray.jpg"s ? Color{88, 88, 88} : Color{200, 40, 40}),
              6);
  }
  expect_as_its_file(with_segment(jpeg, '\xfe', "CS=ITU601"));
  expect_as_its_file(with_segment(jpeg, '\xed', clip("gray.jpg")));
  expect_as_its_file(jpeg + clip("gray.jpg") + "a phone's video");
  expect_as_its_file(std::string(jpeg).insert(jpeg.find("\xff\xc0"), "stray\xff\xff"));
}

TEST_F(Images, EveryKindOfPngIsTheFrameOfItsFile) {
  FRAMEWELL_NEEDS_PROGRAM("ffmpeg");
  const std::array formats{"rgb24", "rgba", "rgb48be",  "rgba64be", "pal8",
                           "gray",  "ya8",  "gray16be", "ya16be",   "monob"};
  std::string outputs = "-frames:v 1 -flags +ildct " + path("interlaced.png");
  for (const char* format : formats) {
    outputs += fmt::format(" -frames:v 1 -pix_fmt {} {}.png", format, path(format));
  }
  ASSERT_TRUE(ffmpeg("-f lavfi -i testsrc=33x21 " + outputs));
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    SCOPED_TRACE(file.path());
    expect_as_its_file(os::read_file(file.path(), 1 << 20, ErrorCode::io));
  }
}

TEST_F(Images, FollowEveryExifOrientationInEitherByteOrder) {
  for (char tag = 1; tag <= 8; ++tag) {
    SCOPED_TRACE(+tag);
    const std::string big = "MM\0*\0\0\0\x0a..\0\2\1\x0f\0\2\0\0\0\4xyz\0\1\x12\0\3\0\0\0\1\0"s;
    const std::string little = "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s;
    for (const std::string& tiff : {big, little}) {
      const std::string turned =
          with_segment(jpeg, '\xe1', "Exif\0\0"s + tiff + tag + std::string(7, '\0'));
      expect_as_its_file(turned);
      EXPECT_EQ(decoded(turned).width(), tag > 4 ? 14 : 21);
      EXPECT_EQ(inspect_image(std::as_bytes(std::span(turned))).width, 21);
    }
  }
}

// FFmpeg would visit these tags 5,000 cubed times.
TEST_F(Images, ExifTagsThatPointAtEachOtherAreNotFollowed) {
  std::string tiff = "II*\0\x08\0\0\0\x88\x13"s;
  for (int tag = 0; tag < 5000; ++tag) tiff += "\x69\x87\4\0\1\0\0\0\x08\0\0\0"s;
  const std::string image = with_segment(jpeg, '\xe1', "Exif\0\0"s + tiff);
  EXPECT_EQ(decoded(image).width(), 21);
  expect_as_its_file(image);

  const Server camera([&](const std::string&) {
    return Reply{fmt::format(
        "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=edge\r\n\r\n"
        "{0}{0}",
        fmt::format("--edge\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                    image.size(), image))};
  });
  EXPECT_EQ(open("http://" + camera.address())->read().value().frame.width(), 21);
}

TEST_F(Images, APngFileThatLacksRowsGivesNoFrame) {
  EXPECT_TRUE(fails(ErrorCode::unreadable_source, "cut off, damaged",
                    [&] { open(folder.write("short.png", claiming(png, 21, 15)))->read(); }));
}

TEST_F(Images, APngsMetadataIsNotUnpacked) {
  for (const char* type : {"iCCP", "zTXt"}) {
    const std::string chunk = png_chunk(type + "name\0\0this would not inflate"s);
    EXPECT_EQ(rgb_bytes(decoded(std::string(png).insert(33, chunk))), rgb_bytes(noise));
  }
}

TEST_F(Images, TheHeaderAloneDecidesTheLimit) {
  for (const std::string& image : {jpeg, png}) {
    EXPECT_EQ(decoded(image, {.max_pixels = 21 * 14}).height(), 14);
    EXPECT_TRUE(fails(ErrorCode::limit_exceeded, "21x14 is past the limit of 293 pixels",
                      [&] { decoded(image, {.max_pixels = 293}); }));
    EXPECT_TRUE(refused(claiming(image, 60000, 60000), ErrorCode::limit_exceeded, "16384"));
    EXPECT_TRUE(refused(claiming(image, 21, 0), ErrorCode::damaged_data, "21x0"));
  }
}

TEST_F(Images, AJpegOfEndlessScansIsRefused) {
  std::string image = clip("progressive.jpg");
  const std::size_t last = image.rfind("\xff\xda");
  const std::string scan = image.substr(last, image.size() - 2 - last);
  for (int copy = 0; copy < 100; ++copy) image.insert(last, scan);
  EXPECT_TRUE(refused(image, ErrorCode::limit_exceeded, "scans"));
}

TEST_F(Images, NoOtherFormatIsRead) {
  for (const std::string& other : {clip("hevc.mp4"), "P5 1 1 255 a"s, "#EXTM3U\n"s}) {
    EXPECT_TRUE(refused(other, ErrorCode::unsupported, "neither a JPEG nor a PNG"));
  }
  EXPECT_TRUE(refused("", ErrorCode::unsupported, "empty"));
  EXPECT_TRUE(refused(std::string(jpeg).replace(jpeg.find("\xff\xc0"), 2, "\xff\xc9"),
                      ErrorCode::unsupported, "arithmetic"));
  std::string subsampled = clip("cmyk.jpg");
  subsampled[subsampled.find("\xff\xc0") + 11] = 0x21;
  EXPECT_TRUE(refused(subsampled, ErrorCode::unsupported, "this kind of JPEG"));
}

TEST_F(Images, ACutAtAnyByteIsReported) {
  for (const std::string& image : {jpeg, png, clip("progressive.jpg")}) {
    for (std::size_t size = 8; size < image.size(); ++size) {
      ASSERT_TRUE(refused(image.substr(0, size), ErrorCode::damaged_data, "cut off")) << size;
    }
  }
}

TEST_F(Images, MissingRowsAndChangedBytesAreDamage) {
  EXPECT_TRUE(refused(claiming(jpeg, 21, 140), ErrorCode::damaged_data, "JPEG is damaged"));
  EXPECT_TRUE(refused(claiming(png, 21, 15), ErrorCode::damaged_data, "PNG is damaged"));
  std::string changed = png;
  changed[png.size() / 2] ^= 1;
  EXPECT_TRUE(refused(changed, ErrorCode::damaged_data, "IDAT chunk fails its checksum"));
}

TEST_F(Images, MutationsGiveAFrameOrAnError) {
  std::vector<std::string> images{png};
  for (const char* name : jpeg_clips) images.push_back(clip(name));
  const std::string exif = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"s;
  images.push_back(with_segment(jpeg, '\xe1', exif));
  std::mt19937 random(1);
  int frames = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string image = images[round % images.size()];
    for (int change = 0; change <= round % 3; ++change) {
      const std::size_t at = random() % (round % 2 == 0 ? image.size() : 200);
      image.replace(at, random() % 8 == 0 ? random() % 4 : 1, 1, static_cast<char>(random()));
    }
    // With its checksums mended, so that the changes reach the decoder.
    if (const std::size_t data = image.find("IDAT"); data < image.size() - 20 && data > 4) {
      image.replace(8, 25, png_chunk(image.substr(12, 17)));
      const std::size_t size = image.size() - 16 - data;
      image.replace(data - 4, size + 8, png_chunk(image.substr(data, size)));
    }
    try {
      const Frame frame = to_rgb(decoded(image, {.max_pixels = 1 << 16}));
      ASSERT_LE(frame.width() * frame.height(), 1 << 16);
      ++frames;
    } catch (const Error& error) {
      ASSERT_THAT(error.code(), testing::AnyOf(ErrorCode::damaged_data, ErrorCode::unsupported,
                                               ErrorCode::limit_exceeded))
          << round << ": " << error.what();
    }
  }
  EXPECT_THAT(frames, testing::AllOf(testing::Gt(100), testing::Lt(1900)));
}

TEST_F(Images, APngIsExactAndAJpegsQualitySetsItsSize) {
  EXPECT_EQ(rgb_bytes(decoded(png)), rgb_bytes(noise));
  const Frame busy = noise_frame({.width = 65, .height = 49}, 2);
  std::size_t before = 0;
  for (const int quality : {1, 50, 80, 90, 100}) {
    EXPECT_GT(encoded(busy, {.quality = quality}).size(), before) << quality;
    before = encoded(busy, {.quality = quality}).size();
  }
  for (const int side : {1, 3, 33}) {
    const Frame back = decoded(encoded(solid(side, side, {200, 90, 30}), {.quality = 80}));
    EXPECT_EQ(back.view().format, PixelFormat::i420);
    EXPECT_LE(distance(pixel(to_rgb(back), side - 1, side - 1), {200, 90, 30}), 3) << side;
  }
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, "1 to 100", [&] { encoded(busy, {.quality = 0}); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "to_rgb", [&] { encoded(decoded(jpeg)); }));
}

}  // namespace
}  // namespace framewell::test
