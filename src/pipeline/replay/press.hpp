#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include <framewell/pack.hpp>

#include "device/device.hpp"

namespace framewell::replay {

/// The thread that packs on one device. A lone frame costs a GPU three times what it does in a
/// batch, so it gathers one frame from each of many sources. Only one, since each record goes
/// straight into its ring, and the next one's place is not known until then.
class Press {
 public:
  /// Its calls come on the press's thread, and must not throw.
  class Client {
   public:
    virtual ~Client() = default;
    /// The memory of the item lasts for as long as the client.
    virtual std::optional<PackItem> give_item() = 0;
    /// Follows each item. `gpu_ms` is its share of the batch's.
    virtual void take_outcome(const PackOutcome& outcome, double gpu_ms) = 0;
  };

  Press(const Runtime& runtime, std::shared_ptr<Device> device);
  Press(const Press&) = delete;
  Press& operator=(const Press&) = delete;
  ~Press();

  /// It is asked for an item once, in the next batch.
  void enlist(std::shared_ptr<Client> client);
  /// Starts that batch without gathering more.
  void hurry();

 private:
  using Clients = std::vector<std::shared_ptr<Client>>;

  void run();
  void pack(std::span<const std::shared_ptr<Client>> clients, std::span<const PackItem> items);

  const std::shared_ptr<Device> device_;
  const std::unique_ptr<Stream> stream_;
  const Packer packer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Clients enlisted_;
  bool hurried_ = false;
  bool closed_ = false;
  std::thread thread_;
};

/// A pipeline's presses, each started when its device first needs it. Safe from any thread.
class Presses {
 public:
  Press& on(const Runtime& runtime, const std::shared_ptr<Device>& device);

 private:
  std::mutex mutex_;
  std::map<int, Press> presses_;
};

}  // namespace framewell::replay
