#pragma once

#include <framewell/runtime.hpp>

#include "engine/hardware.hpp"
#include "health/board.hpp"

namespace framewell {

class Runtime::Impl {
 public:
  /// Tests bring devices and back ends of their own, which must charge `ledger`.
  Impl(const RuntimeOptions& options, std::shared_ptr<Ledger> ledger, Log log, Hardware hardware);

  static Impl& of(const Runtime& runtime) { return *runtime.impl_; }
  static Runtime wrap(std::shared_ptr<Impl> impl) { return Runtime(std::move(impl)); }

  const std::shared_ptr<Ledger> ledger;
  const Log log;
  const Hardware hardware;
  Transfer transfer;
};

}  // namespace framewell
