#include "device/device_suite.hpp"
#include "device/lazy_gpu.hpp"

namespace framewell::test {
namespace {

class Memory : public testing::Test {
 protected:
  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<Device> host = make_host_device(ledger);
  BufferPool pool{host, MemoryKind::host, {"pool"}};
};

TEST_F(Memory, TheLedgerKeepsCurrentAndPeakForEachOwnerAndPurpose) {
  const Buffer weights = host->allocate(100, {"a", MemoryPurpose::weights});
  host->allocate(50, {"a", MemoryPurpose::weights});
  host->allocate(20, {"a", MemoryPurpose::frames});
  const Buffer other = host->allocate(7, {"b", MemoryPurpose::weights});

  const MemoryReport report = ledger->report();
  using testing::FieldsAre;
  EXPECT_THAT(report.host, FieldsAre(107, 150, 4));
  ASSERT_EQ(report.accounts.size(), 3);
  EXPECT_THAT(report.accounts[0].use, FieldsAre(100, 150, 2));
  EXPECT_THAT(report.accounts[1].use, FieldsAre(0, 20, 1));
  EXPECT_EQ(report.accounts[1].purpose, MemoryPurpose::frames);
  EXPECT_EQ(report.accounts[2].owner, "b");
}

TEST_F(Memory, TheLedgerForgetsOnlyOwnersThatAreLongGone) {
  host->allocate(1, {"alive"});
  const Buffer alive = host->allocate(1, {"alive"});
  for (int owner = 1000; owner < 2000; ++owner) host->allocate(1, {std::to_string(owner)});

  const MemoryReport report = ledger->report();
  ASSERT_EQ(report.accounts.size(), Ledger::empty_accounts_kept + 1);
  EXPECT_EQ(report.accounts.front().owner, std::to_string(2000 - Ledger::empty_accounts_kept));
  EXPECT_EQ(report.accounts.back().owner, "alive");
  EXPECT_EQ(report.host.allocations, 1002);
}

TEST_F(Memory, SizeClassesWasteAnEighthAtMost) {
  EXPECT_EQ(size_class(0), 0);
  for (std::int64_t bytes = 1; bytes < std::int64_t{1} << 40; bytes += bytes / 7 + 1) {
    EXPECT_GE(size_class(bytes), bytes);
    EXPECT_LE(size_class(bytes), bytes + std::max(bytes / 8, Buffer::alignment));
    EXPECT_EQ(size_class(size_class(bytes)), size_class(bytes));
  }
}

TEST_F(Memory, ThePoolGivesBackASizeThatIsNoLongerAskedFor) {
  { const std::array old_size{pool.take(1 << 20), pool.take(1 << 20)}; }
  for (int index = 1; index < BufferPool::forget_after; ++index) pool.take(1024);
  EXPECT_EQ(bytes_held(*ledger), (2 << 20) + 1024);
  pool.take(1024);
  EXPECT_EQ(bytes_held(*ledger), 1024);
}

TEST_F(Memory, ThePoolStaysBoundedOverPicturesOfManySizes) {
  constexpr std::int64_t largest = 32 << 20;
  for (std::int64_t bytes = 1 << 20; bytes <= largest; bytes += 1 << 19) pool.take(bytes);
  EXPECT_LE(ledger->report().host.peak_bytes, 2 * largest + BufferPool::spare_bytes);
}

TEST_F(Memory, AnAllocationThatFailsHalfWayLeavesNothingBehind) {
  const auto gpu = std::make_shared<LazyGpu>(ledger);
  const auto pixels = noise(64, 1);
  const Frame frame(gray(8, 8, pixels.data()));
  // The frame, two chunks of staging, its packed copy, and that copy on the host.
  for (int allowed = 0; allowed < 5; ++allowed) {
    {
      Transfer transfer(gpu, "camera");
      const auto there_and_back = [&] { return transfer.to_host(transfer.copy(frame)); };
      for (int attempt = 0; attempt <= StagingRing::max_lanes; ++attempt) {
        gpu->allocations_left = attempt == 0 ? allowed : 0;
        EXPECT_TRUE(fails(ErrorCode::out_of_memory, "camera needs", there_and_back));
      }
      gpu->allocations_left = 5;
      EXPECT_EQ(pixels_of(there_and_back()), pixels);
    }
    EXPECT_EQ(bytes_held(*ledger), 0);
  }
}

}  // namespace
}  // namespace framewell::test
