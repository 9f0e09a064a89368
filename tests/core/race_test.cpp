#ifdef __SANITIZE_THREAD__

#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>

namespace framewell {
namespace {

[[noreturn]] void race() {
  [[maybe_unused]] static int count = 0;
  std::thread other([] { ++count; });
  ++count;
  other.join();
  std::exit(0);
}

/// Or no other test's passing would mean anything, as on a kernel that the sanitizer cannot use.
TEST(ThreadSanitizer, FailsATestThatRaces) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(race(), testing::ExitedWithCode(66), "data race");
}

}  // namespace
}  // namespace framewell

#endif
