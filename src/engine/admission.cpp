#include "engine/admission.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace framewell {

Admission::Permit::Permit(Admission& admission, const Client& client) : admission_(admission) {
  Waiter waiter{client};
  std::unique_lock lock(admission.mutex_);
  admission.waiters_.push_back(&waiter);
  admission.grant();
  waiter.woken.wait(lock, [&] { return waiter.granted; });
}

Admission::Permit::~Permit() {
  const std::lock_guard lock(admission_.mutex_);
  --admission_.in_flight_;
  admission_.grant();
}

Admission::Admission(std::shared_ptr<Device> device, int batches)
    : device_(std::move(device)), probe_(device_->make_event()), batches_(batches) {}

void Admission::grant() {
  while (!waiters_.empty() && (in_flight_ < batches_ || lost_)) {
    const auto next = std::ranges::max_element(
        waiters_, {}, [](const Waiter* waiter) { return waiter->client.priority(); });
    ++in_flight_;
    (*next)->granted = true;
    (*next)->woken.notify_one();
    waiters_.erase(next);
  }
}

int Admission::waiting() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(waiters_.size());
}

void Admission::join(Client& client) {
  const std::lock_guard lock(mutex_);
  if (lost_) throw Error(*lost_);
  clients_.push_back(&client);
}

void Admission::leave(Client& client) {
  const std::lock_guard lock(mutex_);
  clients_.remove(&client);
}

Error Admission::lose(std::string_view cause) {
  const std::lock_guard lock(mutex_);
  if (lost_) return *lost_;
  Error error(ErrorCode::device_lost,
              fmt::format("GPU {} is lost, and only a new process can use it again: {}",
                          device_->gpu(), cause));
  lost_ = error;
  is_lost_ = true;
  for (Client* client : clients_) client->note_loss(error);
  grant();
  return error;
}

DeviceHealth Admission::check() {
  if (device_->hung()) lose("its work did not end");
  try {
    if (!is_lost_) probe_->done();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost) lose(error.what());
  }
  const std::lock_guard lock(mutex_);
  return {.gpu = device_->gpu(),
          .name = device_->name(),
          .lost = lost_ ? lost_->what() : "",
          .batches_in_flight = in_flight_};
}

}  // namespace framewell
