#pragma once

#include <string>
#include <vector>

#include <framewell/framewell.h>

#include "support/support.hpp"

namespace framewell::test {

struct Outcome {
  fw_status status = FW_OK;
  std::string message;

  /// Throws unless it is FW_OK.
  void must_succeed() const;
  /// For EXPECT_TRUE.
  testing::AssertionResult is(fw_status expected, std::string_view text = "") const;
};

Outcome called(const std::function<fw_status(fw_error*)>& call);
std::string whole_text(const std::function<fw_status(char*, int64_t, int64_t*, fw_error*)>& call);

/// These four take a function of the C interface, and its arguments but for the last ones.
Outcome attempt(auto function, auto... arguments) {
  return called([&](fw_error* error) { return function(arguments..., error); });
}

void must(auto function, auto... arguments) { attempt(function, arguments...).must_succeed(); }

fw_handle made(auto function, auto... arguments) {
  fw_handle handle = 0;
  must(function, arguments..., &handle);
  return handle;
}

std::string text_from(auto function, auto... arguments) {
  return whole_text([&](char* text, int64_t capacity, int64_t* needed, fw_error* error) {
    return function(arguments..., text, capacity, needed, error);
  });
}

template <typename Struct>
Struct sized(Struct value = {}) {
  value.size = sizeof value;
  return value;
}

using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t patience_ms = 60'000;

/// A runtime with toy models and pictures. Whatever a test leaves open is closed.
class Rig {
 public:
  /// Call it first. Without the device, it skips the test and returns false.
  bool open(const std::string& device);
  ~Rig() { fw_close_all(nullptr); }

  /// In a 32x32 picture it finds a "dog" at (12, 8, 20, 24), whose score is the picture's mean
  /// brightness, and a "cat" at (2, 2, 6, 6) with 0.3.
  std::string detector_file() const;
  fw_engine detector() const;
  /// "x" of 8x8 to "y", the mean of each colour.
  std::string colours_file() const;
  /// A folder of grey 32x32 images, whose levels rise by 1 from 200.
  std::string images(int count) const;
  /// The detector with tracking, the colours of each dog, and then `more`.
  std::string pipeline_file(const std::string& more = "") const;

  /// The runtime's own 32x32 RGB frame, of one level.
  fw_frame grey(std::uint8_t level) const;

  TempFolder folder;
  fw_runtime runtime = 0;
};

class OnCpu : public testing::Test, protected Rig {
 protected:
  void SetUp() override { open("cpu"); }
};

class OnDevice : public testing::TestWithParam<std::string>, protected Rig {
 protected:
  void SetUp() override { open(GetParam()); }
  bool on_gpu() const { return GetParam() == "cuda"; }
};

inline const fw_frame_info rgb_32{
    .size = sizeof(fw_frame_info), .format = FW_FORMAT_RGB, .width = 32, .height = 32};

std::vector<fw_finding> findings(fw_result result);
Bytes pixels(fw_frame frame);
Bytes noise(std::size_t count, unsigned seed);

}  // namespace framewell::test
