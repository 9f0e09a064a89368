#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/support.hpp"
#include "video/open.hpp"

namespace framewell {

inline std::ostream& operator<<(std::ostream& out, const Error& error) {
  return out << error.what();
}

}  // namespace framewell

namespace framewell::test {

using Color = std::array<int, 3>;

/// The bytes of a file in clips/.
std::string clip(const std::string& name);

Color pixel(const Frame& rgb, int x, int y);
int distance(const Color& a, const Color& b);
Frame solid(int width, int height, const Color& color);

/// Whether a host frame shows the `number`th picture of a clip, turned clockwise by `quarters`.
testing::AssertionResult shows_pattern(const Frame& frame, int number, int quarters = 0);

struct Reading {
  SourceInfo info;
  std::vector<SourceFrame> frames;
  std::vector<Error> errors;
};

/// Opens sources with every log level on, and fails a test during which standard error is written.
class VideoTest : public testing::Test {
 public:
  VideoTest();
  ~VideoTest() override;

 protected:
  std::unique_ptr<Source> open(const std::string& source, const SourceOptions& options = {});
  /// Reads on after errors, to the end.
  Reading read_all(const std::string& source, const SourceOptions& options = {});
  std::string clip_file(const std::string& name) const { return folder.write(name, clip(name)); }
  std::string path(const std::string& name) const { return folder.path() / name; }

  TempFolder folder;
  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<Device> device = make_host_device(ledger);
  std::vector<std::string> warnings;
  std::string whole_log;
  Log log;
};

bool has_program(const std::string& name);
/// Runs the ffmpeg program quietly.
testing::AssertionResult ffmpeg(const std::string& arguments);

}  // namespace framewell::test

#define FRAMEWELL_NEEDS_PROGRAM(name) \
  if (!framewell::test::has_program(name)) GTEST_SKIP() << (name) << " is not on the PATH"
