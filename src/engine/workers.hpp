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
  Workers(std::shared_ptr<Dispatcher> dispatcher, int compilers, const std::vector<int>& cpus = {});
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(is_this_thread()); }

  /// Waits until every request is answered. Inside a callback it cannot, and leaves the threads to
  /// do that and end by themselves.
  void stop(bool in_callback);
  bool is_this_thread() const;

 private:
  std::shared_ptr<Dispatcher> dispatcher_;
  std::vector<std::thread> threads_;
};

}  // namespace framewell
