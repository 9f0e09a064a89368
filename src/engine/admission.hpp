#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <tuple>

#include <framewell/health.hpp>

#include "device/device.hpp"

namespace framewell {

/// What the models of one device share: the bound on batches in flight, and the news of its loss.
/// Safe from any thread.
class Admission {
 public:
  /// One model's queue. Both calls are made under the admission's lock.
  class Client {
   public:
    virtual ~Client() = default;

    /// Of the batch that it would run now.
    virtual int priority() const noexcept = 0;
    virtual void note_loss(const Error& error) = 0;
  };

  /// Leave to run one batch. It waits behind higher priorities, and behind equal ones that asked
  /// first, but not once the device is lost.
  class Permit {
   public:
    Permit(Admission& admission, const Client& client);
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit();

   private:
    Admission& admission_;
  };

  Admission(std::shared_ptr<Device> device, int batches);

  void join(Client& client);
  void leave(Client& client);

  /// Tells every client, once. Returns the error that all requests get from now on.
  Error lose(std::string_view cause);
  /// Asks the device too, since a decoder or the host program may have brought it down.
  DeviceHealth check();

  /// Counts the requests that wait or run.
  void add_load(std::int64_t requests) noexcept { load_ += requests; }
  /// The lowest should get a request whose input lies on `gpu`, or on the host.
  std::tuple<bool, bool, std::int64_t> rank(int gpu) const noexcept {
    return {gpu != Location::host && gpu != device_->gpu(), is_lost_, load_};
  }
  /// The slots that wait for a permit.
  int waiting() const;
  bool is_lost() const noexcept { return is_lost_; }
  const Device& device() const noexcept { return *device_; }

 private:
  struct Waiter {
    const Client& client;
    std::condition_variable woken;
    bool granted = false;
  };

  void grant();

  const std::shared_ptr<Device> device_;
  const std::unique_ptr<Event> probe_;
  const int batches_;
  std::atomic<std::int64_t> load_ = 0;
  std::atomic<bool> is_lost_ = false;

  mutable std::mutex mutex_;
  std::list<Client*> clients_;
  std::list<Waiter*> waiters_;
  int in_flight_ = 0;
  std::optional<Error> lost_;
};

}  // namespace framewell
