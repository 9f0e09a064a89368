#include "device/lazy_gpu.hpp"

namespace framewell::test {
namespace {

struct LazyEvent final : Event {
  explicit LazyEvent(LazyGpu& owner) : gpu(owner) {}
  bool done() const override { return gpu.run_until(ticket); }

  LazyGpu& gpu;
  std::int64_t ticket = 0;
};

/// All streams share one queue, so waiting for an event takes nothing.
class LazyStream final : public Stream {
 public:
  explicit LazyStream(LazyGpu& gpu) : gpu_(gpu) {}

  void* handle() const noexcept override { return nullptr; }
  void copy(void* to, const void* from, std::int64_t bytes) override {
    gpu_.enqueue([=, host = host_] { host->copy(to, from, bytes); });
  }
  void copy_rows(void* to, std::int64_t to_pitch, const Plane& from, PlaneSize size) override {
    gpu_.enqueue([=, host = host_] { host->copy_rows(to, to_pitch, from, size); });
  }
  void gather(void* to, const Tensor& from) override {
    gpu_.enqueue([to, view = from.view(), host = host_] { host->gather(to, Tensor(view)); });
  }
  void record(Event& event) override {
    static_cast<LazyEvent&>(event).ticket = gpu_.enqueue([] {});
  }
  void wait(const Event& /*event*/) override {}
  void finish(Deadline deadline) override {
    LazyEvent end(gpu_);
    record(end);
    end.wait(deadline);
    held_.clear();
  }
  void hold(std::shared_ptr<const void> memory) override { held_.push_back(std::move(memory)); }

 private:
  LazyGpu& gpu_;
  std::shared_ptr<Stream> host_ = make_host_device(nullptr)->make_stream();
  std::vector<std::shared_ptr<const void>> held_;
};

}  // namespace

std::unique_ptr<Stream> LazyGpu::make_stream() { return std::make_unique<LazyStream>(*this); }
std::unique_ptr<Event> LazyGpu::make_event() { return std::make_unique<LazyEvent>(*this); }

std::optional<int> LazyGpu::locate(const void* pointer) const {
  const std::lock_guard lock(mutex_);
  const auto below = allocations_.lower_bound(pointer);
  if (below == allocations_.end() || below->second.kind != MemoryKind::gpu) return Location::host;
  return std::less_equal<const void*>()(pointer, &below->second.bytes.back()) ? 0 : Location::host;
}

std::int64_t LazyGpu::enqueue(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(work));
  return done_ + std::ssize(queue_);
}

bool LazyGpu::run_until(std::int64_t ticket) {
  const std::lock_guard lock(mutex_);
  for (; done_ < ticket && !stalled; ++done_) {
    queue_.front()();
    queue_.pop_front();
  }
  return done_ >= ticket;
}

std::byte* LazyGpu::obtain(MemoryKind kind, std::int64_t bytes) {
  if (allocations_left-- <= 0) return nullptr;
  std::vector<std::byte> memory(bytes + Buffer::alignment);
  void* start = memory.data();
  std::size_t room = memory.size();
  std::align(Buffer::alignment, bytes, start, room);
  const std::lock_guard lock(mutex_);
  allocations_.emplace(start, Allocation{kind, std::move(memory)});
  return static_cast<std::byte*>(start);
}

void LazyGpu::give_back(MemoryKind /*kind*/, std::byte* data, std::int64_t /*bytes*/) noexcept {
  const std::lock_guard lock(mutex_);
  allocations_.erase(data);
}

}  // namespace framewell::test
