#include "video/each_device.hpp"

#include "backend/cuda_module.hpp"
#include "core/os.hpp"
#include "device/transfer.hpp"
#include "warp/preparation.hpp"

namespace framewell::test {

int largest_difference(const Frame& a, const Frame& b) {
  const Frame first = to_rgb(a);
  const Frame second = to_rgb(b);
  int largest = 0;
  for (int y = 0; y < first.height(); ++y) {
    for (int x = 0; x < first.width(); ++x) {
      largest = std::max(largest, distance(pixel(first, x, y), pixel(second, x, y)));
    }
  }
  return largest;
}

void EachDevice::SetUp() {
  if (!GetParam()) return;
  try {
    const auto entry = reinterpret_cast<CudaModuleEntry>(
        os::load_symbol("libframewell_cuda.so", cuda_module_entry, ErrorCode::device_unavailable));
    device = entry(cuda_module_version)->open_device(0, ledger, {}, {});
  } catch (const Error& error) {
    skip_without_gpu(error.what());
  }
}

Frame EachDevice::on_host(const Frame& frame) { return Transfer(device, "test").to_host(frame); }

bool EachDevice::same_picture(const Frame& frame, const Frame& on_cpu) {
  return frame.width() == on_cpu.width() && frame.height() == on_cpu.height() &&
         largest_difference(on_host(frame), on_cpu) == 0;
}

}  // namespace framewell::test
