#pragma once

#include "device/transfer.hpp"
#include "support/support.hpp"

namespace framewell::test {

using OpenDevice = std::shared_ptr<Device> (*)(std::shared_ptr<Ledger>);

/// What every device must do. Each test also checks that nothing is left once its owners are gone.
class DeviceSuite : public testing::TestWithParam<OpenDevice> {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// A copy in the device's memory.
  Buffer put(const std::vector<std::byte>& bytes);
  Location on_device() const { return {device->gpu(), stream->handle()}; }
  std::vector<std::byte> read(const Frame& frame);
  std::vector<std::byte> read(const DeviceTensor& tensor);

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<Device> device;
  std::unique_ptr<Stream> stream;
  std::unique_ptr<Transfer> transfer;
};

std::vector<std::byte> noise(std::size_t size, unsigned seed);

/// A host frame's rows, with no padding.
std::vector<std::byte> pixels_of(const Frame& frame);

/// A grey frame of packed rows.
inline FrameView gray(int width, int height, const void* data, Location location = {}) {
  return {PixelFormat::gray8, width, height, {{{data}}}, location};
}

inline std::int64_t bytes_held(const Ledger& ledger) {
  const MemoryReport report = ledger.report();
  return report.host.bytes + report.pinned.bytes + report.gpu.bytes;
}

inline std::int64_t allocations(const Ledger& ledger) {
  const MemoryReport report = ledger.report();
  return report.host.allocations + report.pinned.allocations + report.gpu.allocations;
}

}  // namespace framewell::test
