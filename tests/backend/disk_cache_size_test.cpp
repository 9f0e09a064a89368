#include "backend/disk_cache.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

TEST(DiskCache, KeepsTheEntriesUsedLastWithinItsSizeAndLeavesOtherFilesAlone) {
  const TempFolder folder;
  const std::string value(8000, 'v');
  const std::filesystem::path notes = folder.write("notes.txt", value);
  DiskCache earlier(folder.path(), "", {});
  for (const char* key : {"a", "b", "c"}) earlier.store(key, value);
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  }

  DiskCache cache(folder.path(), "", {}, 10'000);
  EXPECT_EQ(cache.find("b"), value);
  cache.store("d", value);
  for (const char* key : {"a", "c"}) EXPECT_EQ(cache.find(key), std::nullopt) << key;
  for (const char* key : {"b", "d"}) EXPECT_EQ(cache.find(key), value) << key;
  EXPECT_TRUE(exists(notes));
}

}  // namespace
}  // namespace framewell::test
