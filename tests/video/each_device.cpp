#include "video/each_device.hpp"

#include <cstring>

#include "backend/cuda_module.hpp"
#include "core/os.hpp"
#include "core/pixel_layout.hpp"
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

bool same_planes(const FrameView& a, const FrameView& b) {
  for (int plane = 0; plane < layout_of(a.format).planes; ++plane) {
    const PlaneSize size = plane_size(a, plane);
    for (int y = 0; y < size.rows; ++y) {
      const auto row = [&](const FrameView& view) {
        return static_cast<const char*>(view.planes[plane].data) + y * view.planes[plane].pitch;
      };
      if (std::memcmp(row(a), row(b), size.row_bytes) != 0) return false;
    }
  }
  return true;
}

Frame EachDevice::on_host(const Frame& frame) { return Transfer(device, "test").to_host(frame); }

bool EachDevice::same_picture(const Frame& frame, const Frame& on_cpu) {
  if (frame.width() != on_cpu.width() || frame.height() != on_cpu.height()) return false;
  const Frame host = on_host(frame);
  // Converting takes far longer under a sanitizer.
  if (host.view().format == on_cpu.view().format) return same_planes(host.view(), on_cpu.view());
  return largest_difference(host, on_cpu) == 0;
}

}  // namespace framewell::test
