#pragma once

#include <atomic>
#include <memory>

#include <framewell/engine.hpp>

#include "server/http/reply.hpp"
#include "server/protocol/answers.hpp"

namespace framewell::server::protocol {

/// Collects one request's results from an engine's callbacks, and replies after the last, or at
/// the first failure. It holds neither the engine nor the request's body.
class Gathering : public std::enable_shared_from_this<Gathering> {
 public:
  /// `answers` has a blank result for each that is to come.
  Gathering(Reply reply, std::string model, Wishes wishes, Answers answers);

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
  std::atomic<std::size_t> awaited_;  ///< A failure leaves it above 0 for good.
  std::atomic<bool> failed_ = false;
};

}  // namespace framewell::server::protocol
