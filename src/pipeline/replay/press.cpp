#include "pipeline/replay/press.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/os.hpp"

namespace framewell::replay {
namespace {

/// From one batch's start to the next, and just under a frame's time at 30 a second.
constexpr std::chrono::milliseconds gathering_time{32};

}  // namespace

Press::Press(const Runtime& runtime, std::shared_ptr<Device> device)
    : device_(std::move(device)),
      stream_(device_->make_stream()),
      // On the CPU, the models keep half of the cores to themselves.
      packer_(runtime, {"replay", device_->gpu(), std::max(1, os::core_count() / 2)}),
      thread_([this] { run(); }) {}

Press::~Press() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Press::enlist(std::shared_ptr<Client> client) {
  const std::lock_guard lock(mutex_);
  enlisted_.push_back(std::move(client));
  if (enlisted_.size() == 1) changed_.notify_one();
}

void Press::hurry() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(hurried_, true)) changed_.notify_one();
}

void Press::run() {
  os::pin_thread(device_->surroundings().cpus);
  os::name_thread("fw-replay");
  Clients clients;
  std::vector<PackItem> items;
  for (Clock::time_point started;; clients.clear(), items.clear()) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return closed_ || !enlisted_.empty(); });
      if (closed_) return;
      changed_.wait_until(lock, started + gathering_time, [&] { return hurried_; });
      hurried_ = false;
      std::swap(clients, enlisted_);
    }
    started = Clock::now();
    for (std::shared_ptr<Client>& client : clients) {
      std::optional<PackItem> item = client->give_item();
      if (!item) continue;
      if (item->output.location.on_gpu()) item->output.location.stream = stream_->handle();
      std::swap(client, clients[items.size()]);
      items.push_back(std::move(*item));
    }
    if (!items.empty()) pack({clients.data(), items.size()}, items);
  }
}

void Press::pack(std::span<const std::shared_ptr<Client>> clients,
                 std::span<const PackItem> items) {
  PackResult result;
  try {
    result = packer_.pack(items).wait();
  } catch (...) {
    const Error error = current_error();
    if (error.code() == ErrorCode::deadline_exceeded) {
      // The GPU may yet write into their rings.
      stream_->hold(std::make_shared<Clients>(clients.begin(), clients.end()));
    } else if (items.size() > 1) {
      // One source's odd frame must not cost the others theirs.
      for (std::size_t i = 0; i < items.size(); ++i)
        pack(clients.subspan(i, 1), items.subspan(i, 1));
      return;
    }
    result.items.assign(items.size(), {.error = error});
  }
  double room = 0;
  for (const PackItem& item : items) room += static_cast<double>(item.output.size);
  const double gpu_ms = result.on_gpu ? result.codec_ms : 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    clients[i]->take_outcome(result.items[i],
                             gpu_ms * static_cast<double>(items[i].output.size) / room);
  }
}

Press& Presses::on(const Runtime& runtime, const std::shared_ptr<Device>& device) {
  const std::lock_guard lock(mutex_);
  return presses_.try_emplace(device->gpu(), runtime, device).first->second;
}

}  // namespace framewell::replay
