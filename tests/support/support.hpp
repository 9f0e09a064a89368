#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <framewell/error.hpp>
#include <framewell/tensor.hpp>

namespace framewell::test {

/// A file under FRAMEWELL_TEST_DATA, or an empty path without that variable.
std::filesystem::path data_file(const std::string& name);

/// Skips the running test visibly, or fails it under FRAMEWELL_REQUIRE_GPU=1. Return after it.
void skip_without_gpu(const std::string& reason);

/// Removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// For EXPECT_TRUE: `call` throws an Error with this code, whose message holds `text`.
testing::AssertionResult fails(ErrorCode code, std::string_view text,
                               const std::function<void()>& call);

Tensor random_tensor(const Shape& shape, unsigned seed, float low = -1, float high = 1,
                     DataType type = DataType::float32);

/// |actual - expected| / |expected| in the L2 norm; infinite for other shapes or a NaN.
double relative_error(const Tensor& actual, const Tensor& expected);

}  // namespace framewell::test

#define FRAMEWELL_NEEDS_DATA()                \
  if (framewell::test::data_file("").empty()) \
  GTEST_SKIP() << "set FRAMEWELL_TEST_DATA to the folder of real models and footage"
