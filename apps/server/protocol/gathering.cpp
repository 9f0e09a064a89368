#include "server/protocol/gathering.hpp"

namespace framewell::server::protocol {

Gathering::Gathering(Reply reply, std::string model, Wishes wishes, Answers answers, Claims claims)
    : reply_(std::move(reply)),
      model_(std::move(model)),
      wishes_(std::move(wishes)),
      answers_(std::move(answers)),
      claims_(std::move(claims)),
      awaited_(answers_.found.size() + answers_.raw.size()) {}

void Gathering::fail(const std::exception_ptr& failure) {
  if (failed_.exchange(true)) return;
  reply_.send_later([failure]() -> Response { std::rethrow_exception(failure); });
}

Engine::Callback Gathering::into(Result& place) {
  return [self = shared_from_this(), &place](Result result) {
    if (result.error) return self->fail(std::make_exception_ptr(*result.error));
    place = std::move(result);
    if (--self->awaited_ > 0) return;
    self->reply_.send_later([self] {
      self->claims_.clear();  // First, so that the client's next request finds the room.
      return respond(self->model_, self->wishes_, self->answers_);
    });
  };
}

}  // namespace framewell::server::protocol
