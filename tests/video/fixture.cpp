#include "video/fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "warp/preparation.hpp"

namespace framewell::test {

std::string clip(const std::string& name) {
  using namespace std::string_view_literals;
  const std::map<std::string, std::string_view> clips{
#include "clips.inc"
  };
  return std::string(clips.at(name));
}

Color pixel(const Frame& rgb, int x, int y) {
  const Plane& plane = rgb.view().planes[0];
  const auto* bytes = static_cast<const std::uint8_t*>(plane.data) + y * plane.pitch + x * 3;
  return {bytes[0], bytes[1], bytes[2]};
}

int distance(const Color& a, const Color& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

Frame solid(int width, int height, const Color& color) {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(width * height * 3);
  for (std::size_t i = 0; i < bytes->size(); ++i) (*bytes)[i] = color[i % 3];
  return Frame({.width = width, .height = height, .planes = {{{bytes->data()}}}}, bytes);
}

testing::AssertionResult shows_pattern(const Frame& frame, int number, int quarters) {
  // The wrong matrix or range is out by 9 or more on these colours.
  constexpr int tolerance = 4;
  const Frame rgb = to_rgb(frame);
  const int right = rgb.width() - 1;
  const int bottom = rgb.height() - 1;
  const int grey = 40 + 40 * number;
  const std::array<Color, 4> clockwise{
      {{200, 40, 40}, {40, 200, 40}, {220, 220, 60}, {40, 40, 200}}};
  const std::array<std::array<int, 2>, 5> points{
      {{0, 0}, {right, 0}, {right, bottom}, {0, bottom}, {right / 2, bottom / 2}}};
  for (int i = 0; i < 5; ++i) {
    const Color expected = i < 4 ? clockwise[(i + 4 - quarters) % 4] : Color{grey, grey, grey};
    const Color actual = pixel(rgb, points[i][0], points[i][1]);
    if (distance(actual, expected) > tolerance) {
      return testing::AssertionFailure()
             << "frame " << number << " has " << testing::PrintToString(actual) << " at "
             << testing::PrintToString(points[i]) << ", not " << testing::PrintToString(expected);
    }
  }
  return testing::AssertionSuccess();
}

VideoTest::VideoTest()
    : log(
          [this](LogLevel level, std::string_view line) {
            if (level >= LogLevel::warning) warnings.emplace_back(line);
            whole_log.append(line).append("\n");
          },
          LogLevel::debug) {
  testing::internal::CaptureStderr();
}

VideoTest::~VideoTest() { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

std::unique_ptr<Source> VideoTest::open(const std::string& source, const SourceOptions& options) {
  return open_source(source, options, device, log);
}

Reading VideoTest::read_all(const std::string& source, const SourceOptions& options) {
  Reading reading;
  std::unique_ptr<Source> opened;
  try {
    opened = open(source, options);
  } catch (const Error& error) {
    reading.errors.push_back(error);
    return reading;
  }
  reading.info = opened->info();
  while (reading.errors.size() < 100) {
    try {
      std::optional<SourceFrame> frame = opened->read();
      if (!frame) break;
      reading.frames.push_back(std::move(*frame));
    } catch (const Error& error) {
      reading.errors.push_back(error);
    }
  }
  return reading;
}

bool has_program(const std::string& name) {
  return std::system(("command -v " + name + " >/dev/null").c_str()) == 0;
}

testing::AssertionResult ffmpeg(const std::string& arguments) {
  const std::string command = "ffmpeg -nostdin -v error -y " + arguments;
  if (std::system(command.c_str()) == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << command << " failed";
}

}  // namespace framewell::test
