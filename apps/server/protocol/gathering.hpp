#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <framewell/engine.hpp>

#include "server/http/reply.hpp"
#include "server/protocol/answers.hpp"

namespace framewell::server::protocol {

/// What a request counts against until the engine has answered all of it, even after a failure.
using Claims = std::vector<std::shared_ptr<const void>>;

/// Collects one request's results from an engine's callbacks, and replies after the last, or at
/// the first failure. It does not hold the engine.
class Gathering : public std::enable_shared_from_this<Gathering> {
 public:
  /// `answers` has a blank result for each that is to come.
  Gathering(Reply reply, std::string model, Wishes wishes, Answers answers, Claims claims);

  Engine::Callback for_found(std::size_t index) { return into(answers_.found.at(index)); }
  Engine::Callback for_raw(std::size_t index) { return into(answers_.raw.at(index)); }

  void fail(const std::exception_ptr& failure);
  bool failed() const noexcept { return failed_; }

 private:
  Engine::Callback into(Result& place);

  Reply reply_;
  std::string model_;
  Wishes wishes_;
  Answers answers_;
  Claims claims_;
  std::atomic<std::size_t> awaited_;  ///< A failure leaves it above 0 for good.
  std::atomic<bool> failed_ = false;
};

}  // namespace framewell::server::protocol
