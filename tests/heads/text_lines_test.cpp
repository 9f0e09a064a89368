#include <cmath>
#include <numbers>

#include "heads/patches.hpp"
#include "heads/specs.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::ElementsAre;

constexpr int page_side = 128;

std::vector<TextLine> lines_in(const std::function<float(int x, int y)>& probability,
                               const RequestOptions& options = {},
                               const Placement& placement = {1, 1, 0, 0, page_side, page_side}) {
  std::vector<float> map;
  for (int y = 0; y < page_side; ++y) {
    for (int x = 0; x < page_side; ++x) map.push_back(probability(x, y));
  }
  return find_lines(head_of(Head::db, {{1, 1, page_side, page_side}}, page_side, page_side),
                    map.data(), placement, options);
}

float bar(int x, int y, int left, int top, int width, int height, float value = 1) {
  return x >= left && x < left + width && y >= top && y < top + height ? value : 0;
}

TEST(TextLines, ATiltedBarGivesItsRectangleGrownWithTheTopLeftFirst) {
  for (const int degrees : {-40, -10, 0, 3, 25}) {
    const float cosine = std::cos(degrees * std::numbers::pi_v<float> / 180);
    const float sine = std::sin(degrees * std::numbers::pi_v<float> / 180);
    const auto lines = lines_in([&](int x, int y) -> float {
      return std::abs((x - 64) * cosine + (y - 64) * sine) <= 40 &&
             std::abs((y - 64) * cosine - (x - 64) * sine) <= 6;
    });
    ASSERT_EQ(lines.size(), 1);
    EXPECT_GT(lines[0].score, 0.85);
    const float margin = 1.5F * 80 * 12 / 184;
    for (int corner = 0; corner < 4; ++corner) {
      const float along = (corner == 1 || corner == 2 ? 1 : -1) * (40 + margin);
      const float across = (corner >= 2 ? 1 : -1) * (6 + margin);
      EXPECT_NEAR(lines[0].quad.corners[corner].x, 64 + along * cosine - across * sine, 1.5)
          << degrees;
      EXPECT_NEAR(lines[0].quad.corners[corner].y, 64 + along * sine + across * cosine, 1.5)
          << degrees;
    }
  }
}

TEST(TextLines, FaintThinAndPaddedPatchesAreDroppedAndTheRestComeInReadingOrder) {
  const auto page = [](int x, int y) {
    return bar(x, y, 70, 10, 30, 8, 0.7F) + bar(x, y, 10, 12, 30, 8, 0.8F) +
           bar(x, y, 10, 40, 30, 8, 0.9F) + bar(x, y, 70, 40, 30, 8, 0.5F) +
           bar(x, y, 10, 70, 90, 3) + bar(x, y, 10, 90, 30, 8, NAN) + bar(x, y, 10, 110, 30, 8);
  };
  const auto scores = [&](const RequestOptions& options) {
    std::vector<long> tenths;
    for (const TextLine& line : lines_in(page, options, {1, 1, 0, 0, page_side, 105}))
      tenths.push_back(std::lround(line.score * 10));
    return tenths;
  };
  EXPECT_THAT(scores({}), ElementsAre(8, 7, 9));
  EXPECT_THAT(scores({.text = {.line_threshold = 0.4F}}), ElementsAre(8, 7, 9, 5));
  EXPECT_THAT(scores({.text = {.pixel_threshold = 0.75F}}), ElementsAre(8, 9));
  EXPECT_THAT(scores({.max_detections = 2}), ElementsAre(8, 9));
}

TEST(TextLines, PatchesAreThoseOfAFloodFill) {
  constexpr int side = 40;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Tensor noise = random_tensor({side, side}, seed, 0, 1);
    const float threshold = 0.45F + 0.015F * seed;
    std::vector<int> patch_at(side * side, -1);
    const std::function<bool(int, int, int)> flood = [&](int x, int y, int patch) {
      if (x < 0 || y < 0 || x == side || y == side) return false;
      if (patch_at[y * side + x] >= 0 || noise.floats()[y * side + x] <= threshold) return false;
      patch_at[y * side + x] = patch;
      for (int near = 0; near < 9; ++near) flood(x + near % 3 - 1, y + near / 3 - 1, patch);
      return true;
    };
    int count = 0;
    for (int pixel = 0; pixel < side * side; ++pixel)
      count += flood(pixel % side, pixel / side, count) ? 1 : 0;

    const auto patches = heads::find_patches({noise.floats().data(), side, side, side}, threshold);
    ASSERT_EQ(patches.size(), count);
    for (int patch = 0; patch < count; ++patch) {
      const heads::TiltedRectangle around = heads::enclose(patches[patch]);
      for (const Point& point : patches[patch]) {
        ASSERT_EQ(patch_at[static_cast<int>(point.y * side + point.x)], patch);
        const Point from{point.x - around.centre.x, point.y - around.centre.y};
        ASSERT_LE(std::abs(from.x * around.direction.x + from.y * around.direction.y),
                  around.length / 2 + 1e-3);
        ASSERT_LE(std::abs(from.y * around.direction.x - from.x * around.direction.y),
                  around.breadth / 2 + 1e-3);
      }
    }
  }
}

}  // namespace
}  // namespace framewell::test
