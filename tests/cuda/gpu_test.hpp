#pragma once

#include <optional>
#include <vector>

#include "cuda/runtime/check.hpp"
#include "cuda/runtime/gpu.hpp"
#include "support/support.hpp"

namespace framewell::test {

/// Runs on GPU 0 with its context current, or skips. A fixture with a SetUp of its own calls this
/// one first, and returns if `gpu` is null.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu = cuda::Gpu::open(0, ledger, {});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_unavailable) throw;
      return skip_without_gpu(error.what());
    }
    current_.emplace(*gpu);
    stream = gpu->make_stream();
  }

  Buffer allocate(std::int64_t bytes) const { return gpu->allocate(bytes, {"test"}); }

  /// These wait for all that `stream` holds.
  template <typename T>
  Buffer upload(const std::vector<T>& values) const {
    Buffer buffer = allocate(static_cast<std::int64_t>(values.size() * sizeof(T)));
    stream->copy(buffer.data(), values.data(), buffer.size());
    stream->finish();
    return buffer;
  }

  template <typename T>
  std::vector<T> download(const void* data, std::size_t count) const {
    std::vector<T> values(count);
    stream->copy(values.data(), data, static_cast<std::int64_t>(count * sizeof(T)));
    stream->finish();
    return values;
  }

  template <typename T>
  std::vector<T> download(const Buffer& buffer) const {
    return download<T>(buffer.data(), buffer.size() / sizeof(T));
  }

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<cuda::Gpu> gpu;
  std::unique_ptr<Stream> stream;

 private:
  std::optional<cuda::Current> current_;
};

}  // namespace framewell::test
