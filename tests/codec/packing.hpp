#pragma once

#include <deque>

#include <framewell/pack.hpp>

#include "codec/pictures.hpp"
#include "device/lazy_gpu.hpp"
#include "engine/runtime_impl.hpp"
#include "support/support.hpp"

namespace framewell::test {

/// Its parameter is the device. "lazy" is a simulated GPU with no kernels, so the CPU does its
/// work.
class OnEachPacker : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      runtime.emplace(GetParam() == "lazy" ? lazy_runtime() : Runtime({.devices = GetParam()}));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_unavailable) throw;
      return skip_without_gpu(error.what());
    }
    device = Runtime::Impl::of(*runtime).hardware.best();
    stream = device->make_stream();
    packer.emplace(*runtime);
    cpu.emplace(*runtime, PackerOptions{.name = "reference", .gpu = Location::host, .threads = 1});
  }

  Location there() const { return {device->gpu(), stream->handle()}; }

  /// A copy in the device's own memory, of exactly that size.
  OutputBytes put(const ByteString& bytes) {
    const Buffer& buffer = buffers_.emplace_back(device->allocate(std::ssize(bytes), {"test"}));
    stream->copy(buffer.data(), bytes.data(), std::ssize(bytes));
    stream->finish();
    return {buffer.data(), std::ssize(bytes), there()};
  }

  /// With the same pitches, margins and alignment.
  FrameView put(TestPicture& picture) {
    FrameView view = picture.view;
    view.location = there();
    for (int i = 0; i < layout_of(view.format).planes; ++i) {
      const ByteString& plane = picture.memory()[i];
      const auto offset = static_cast<const std::byte*>(view.planes[i].data) - plane.data();
      view.planes[i].data = static_cast<std::byte*>(put(plane).data) + offset;
    }
    return view;
  }

  ByteString get(const void* data, std::int64_t size) const {
    ByteString bytes(size);
    stream->copy(bytes.data(), data, size);
    stream->finish();
    return bytes;
  }

  /// The reverse of put().
  void get(const FrameView& view, TestPicture& picture) const {
    for (int i = 0; i < layout_of(view.format).planes; ++i) {
      ByteString& plane = picture.memory()[i];
      const auto offset = static_cast<const std::byte*>(picture.view.planes[i].data) - plane.data();
      std::ranges::copy(
          get(static_cast<const std::byte*>(view.planes[i].data) - offset, std::ssize(plane)),
          plane.begin());
    }
  }

  static BytesView in(const ByteString& bytes) { return {bytes.data(), std::ssize(bytes)}; }
  static BytesView in(const OutputBytes& bytes) { return {bytes.data, bytes.size, bytes.location}; }

  /// On the CPU, by one thread.
  ByteString reference_record(PackItem item, const PackOptions& options = {}) const {
    ByteString record(packed_bound(item.frame.view(), options), std::byte{0x77});
    item.output = {record.data(), std::ssize(record)};
    record.resize(cpu->pack({&item, 1}, options).wait().items[0].bytes);
    return record;
  }

  std::optional<Runtime> runtime;
  std::shared_ptr<Device> device;
  std::optional<Packer> packer;
  std::optional<Packer> cpu;

 private:
  static Runtime lazy_runtime() {
    const auto ledger = std::make_shared<Ledger>();
    Hardware hardware{.host = make_host_device(ledger),
                      .gpus = {{std::make_shared<LazyGpu>(ledger)}}};
    return Runtime::Impl::wrap(
        std::make_shared<Runtime::Impl>(RuntimeOptions{}, ledger, Log(), hardware));
  }

  std::deque<Buffer> buffers_;

 protected:
  std::unique_ptr<Stream> stream;
};

}  // namespace framewell::test

#define FRAMEWELL_ON_PACKERS(suite, ...)                                 \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, testing::Values(__VA_ARGS__), \
                           [](const auto& each) { return each.param; })
