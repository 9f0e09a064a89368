#include "mailbox.hpp"

namespace framewell::python {

void Mailbox::post(Letter letter) {
  std::unique_lock lock(mutex_);
  letters_.emplace_back(std::nullopt, std::move(letter));
  lock.unlock();
  posted_.notify_one();
}

void Mailbox::post_in_turn(const std::string& sender, Letter letter) {
  std::unique_lock lock(mutex_);
  taken_.wait(lock, [&] { return let_through_ > 0 || !senders_.contains(sender); });
  senders_.insert(sender);
  letters_.emplace_back(sender, std::move(letter));
  lock.unlock();
  posted_.notify_one();
}

void Mailbox::let_through(int change) {
  const std::lock_guard lock(mutex_);
  let_through_ += change;
  taken_.notify_all();
}

nb::object Mailbox::take(std::optional<double> seconds) {
  Letter letter;
  const bool found = wait_in_slices(seconds, [&](std::chrono::nanoseconds slice) {
    std::unique_lock lock(mutex_);
    if (!posted_.wait_for(lock, slice, [&] { return !letters_.empty(); })) return false;
    letter = std::move(letters_.front().second);
    if (const auto& sender = letters_.front().first) {
      senders_.erase(*sender);
      taken_.notify_all();
    }
    letters_.pop_front();
    return true;
  });
  return found ? letter() : nb::object();
}

void bind_mailbox(nb::module_& module) {
  module.def("mailbox", [] { return Handle("mailbox", std::make_shared<Mailbox>()); });
  module.def("mailbox_post", [](const Handle& mailbox, nb::handle callback) {
    Messenger(mailbox, callback)(true);
  });
  module.def("mailbox_take",
             [](const Handle& mailbox) { return mailbox.get<Mailbox>()->take({}); });
}

}  // namespace framewell::python
