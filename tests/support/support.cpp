#include "support/support.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <random>

#include "core/elements.hpp"
#include "core/shape.hpp"

namespace framewell::test {

std::filesystem::path data_file(const std::string& name) {
  const char* folder = std::getenv("FRAMEWELL_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return {};
  return std::filesystem::path(folder) / name;
}

void skip_without_gpu(const std::string& reason) {
  const char* required = std::getenv("FRAMEWELL_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") {
    FAIL() << "a GPU is required: " << reason;
  }
  GTEST_SKIP() << "no GPU: " << reason;
}

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "framewell-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

testing::AssertionResult fails(ErrorCode code, std::string_view text,
                               const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "threw " << to_string(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "threw nothing";
}

Tensor random_tensor(const Shape& shape, unsigned seed, float low, float high, DataType type) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> draw(low, high);
  std::vector<float> values(element_count(shape));
  for (float& value : values) value = draw(random);
  return tensor_of(type, shape, values);
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.shape() != expected.shape()) return infinity;
  const auto got = elements_of<double>(actual);
  const auto wanted = elements_of<double>(expected);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += (got[i] - wanted[i]) * (got[i] - wanted[i]);
    size += wanted[i] * wanted[i];
  }
  if (std::isnan(error)) return infinity;
  return error == 0 ? 0 : std::sqrt(error / size);
}

}  // namespace framewell::test
