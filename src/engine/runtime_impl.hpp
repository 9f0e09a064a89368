#pragma once

#include <deque>

#include <framewell/runtime.hpp>

#include "engine/admission.hpp"
#include "engine/hardware.hpp"
#include "health/board.hpp"

namespace framewell {

/// A GPU of a runtime's, or the host where it has none.
struct Site {
  Site(const std::shared_ptr<Device>& own, std::shared_ptr<Admission> shared)
      : device(own), admission(std::move(shared)), transfer(own, "runtime") {}

  const std::shared_ptr<Device> device;
  const std::shared_ptr<Admission> admission;
  const std::shared_ptr<std::atomic<int>> sources = std::make_shared<std::atomic<int>>(0);
  Transfer transfer;
};

class Runtime::Impl {
 public:
  /// Tests bring devices and back ends of their own, which must charge the ledger.
  Impl(const RuntimeOptions& options, std::shared_ptr<Ledger> its_ledger, Log its_log,
       Hardware its_hardware);

  static Impl& of(const Runtime& runtime) { return *runtime.impl_; }
  static Runtime wrap(std::shared_ptr<Impl> impl) { return Runtime(std::move(impl)); }

  /// Where a frame lies, or for one on the host the least loaded.
  Site& site_for(const Location& location);
  /// The device with the fewest sources. It has one more for as long as the pointer is held.
  std::shared_ptr<Device> device_for_source();

  const std::shared_ptr<Ledger> ledger;
  const Log log;
  const Hardware hardware;
  const std::shared_ptr<Admission> host_admission;
  std::deque<Site> sites;  ///< In the order of the hardware's GPUs.
  Commons models;
  health::Board board;

 private:
  std::mutex choosing_;
};

}  // namespace framewell
