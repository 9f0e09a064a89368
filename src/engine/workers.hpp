#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "engine/dispatcher.hpp"

namespace framewell {

/// An engine's threads: one for each slot, one that keeps deadlines while those are busy, and some
/// that compile new shapes.
class Workers {
 public:
  /// All but the compilers, which want every core, are pinned to `cpus` if they can be.
  Workers(std::shared_ptr<Dispatcher> dispatcher, int slots, int compilers,
          const std::vector<int>& cpus = {});
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Waits until every request is answered. Inside a callback it cannot, and leaves the threads to
  /// do that and end by themselves.
  ~Workers();

  bool is_this_thread() const;

 private:
  void stop();

  std::shared_ptr<Dispatcher> dispatcher_;
  std::vector<std::thread> threads_;
};

}  // namespace framewell
