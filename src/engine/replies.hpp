#pragma once

#include <mutex>
#include <span>

#include "engine/admission.hpp"
#include "engine/request.hpp"
#include "health/board.hpp"

namespace framewell {

/// Who a model is, and where it reports.
struct Reporting {
  std::shared_ptr<const ModelInfo> info;
  std::shared_ptr<health::ModelRecord> record;
  std::uint64_t generation = 0;
  Log log;
};

/// Answers each of a replica's requests exactly once, and keeps the counts. Safe from any thread;
/// callbacks run on the caller's, so it must hold no lock.
class Replies {
 public:
  Replies(Reporting reporting, std::shared_ptr<Admission> admission)
      : reporting_(std::move(reporting)), admission_(std::move(admission)) {}

  void expect(Request& request);
  void count_batch(int size);

  /// A request is answered once all its jobs are finished.
  void finish(std::span<const Share> shares, const std::optional<Error>& error);
  /// Answers with its result, and lets go of its input.
  void answer(Request& request);
  /// Answers now, although a batch still holds it. Its result is then thrown away.
  void abandon(Request& request, const Error& error);

  const Reporting& reporting() const noexcept { return reporting_; }
  void add_stats(EngineStats& stats) const;

 private:
  void deliver(Request& request, Result result);

  const Reporting reporting_;
  const std::shared_ptr<Admission> admission_;
  mutable std::mutex mutex_;
  EngineStats counts_;
};

}  // namespace framewell
