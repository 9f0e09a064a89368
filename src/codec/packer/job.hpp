#pragma once

#include <mutex>
#include <vector>

#include "codec/coder.hpp"
#include "codec/kit.hpp"

namespace framewell {

/// A batch's results, and all that its work uses until it has ended.
class PackJob::Impl {
 public:
  Impl(std::shared_ptr<Device> device, std::size_t items);
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl();

  bool done() const { return end->done(); }
  /// Also lets go of all that is held.
  PackResult wait();

  /// These are the packer's to fill, until it hands the job out.
  const std::unique_ptr<Event> end;
  PackResult result;
  codec::Outcome* outcomes = nullptr;  ///< For the items that have no error yet.
  std::vector<std::unique_ptr<codec::Stopwatch>> stopwatches;
  std::vector<std::shared_ptr<const void>> memory;
  std::vector<Frame> frames;

 private:
  std::shared_ptr<Device> device_;
  std::mutex mutex_;
};

}  // namespace framewell
