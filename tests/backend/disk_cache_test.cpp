#include "backend/disk_cache.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "core/os.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

TEST(DiskCache, FindsAValueOnlyByItsKeyAndContext) {
  const TempFolder folder;
  const std::string value("a\0b", 3);
  DiskCache(folder.path() / "new", "cuDNN 1", {}).store("key", value);
  EXPECT_EQ(DiskCache(folder.path() / "new", "cuDNN 1", {}).find("key"), value);
  EXPECT_EQ(DiskCache(folder.path() / "new", "cuDNN 1", {}).find("other"), std::nullopt);
  EXPECT_EQ(DiskCache(folder.path() / "new", "cuDNN 2", {}).find("key"), std::nullopt);
}

TEST(DiskCache, ACutOffOrChangedEntryIsAMiss) {
  const TempFolder folder;
  DiskCache cache(folder.path(), "", {});
  cache.store("key", "value");
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder.path());
  const std::string entry = os::read_file(file, 1000, ErrorCode::io);
  for (std::size_t at = 0; at < entry.size(); ++at) {
    folder.write(file.filename(), entry.substr(0, at));
    EXPECT_EQ(cache.find("key"), std::nullopt);
    folder.write(file.filename(), std::string(entry).replace(at, 1, "?"));
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
}

TEST(DiskCache, ThreadsAndProcessesThatShareAFolderNeverSeePartOfAnEntry) {
  const TempFolder folder;
  const auto write = [&](char letter) {
    DiskCache cache(folder.path(), "", {});
    bool whole = true;
    for (int round = 0; round < 100; ++round) {
      cache.store("key", std::string(100'000, letter));
      whole &= cache.find("key").value_or("").size() == 100'000;
    }
    return whole;
  };
  const pid_t process = fork();
  if (process == 0) _exit(write('a') ? 0 : 1);
  auto thread = std::async(std::launch::async, write, 'b');
  EXPECT_TRUE(write('c'));
  EXPECT_TRUE(thread.get());
  int status = -1;
  EXPECT_EQ(waitpid(process, &status, 0), process);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(DiskCache, AFolderThatCannotBeWrittenIsSaidOnce) {
  const TempFolder folder;
  std::vector<std::string> lines;
  const Log log([&](LogLevel, std::string_view line) { lines.emplace_back(line); },
                LogLevel::warning);
  DiskCache cache(folder.write("file", "") / "cache", "", log);
  cache.store("one", "value");
  cache.store("two", "value");
  EXPECT_THAT(lines, testing::ElementsAre(testing::HasSubstr("cannot write in")));
}

}  // namespace
}  // namespace framewell::test
