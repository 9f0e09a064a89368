#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <string>

#include "handle.hpp"
#include "values.hpp"

namespace framewell::python {

/// Takes C++ values from any thread to one that has the GIL.
class Mailbox {
 public:
  /// Makes the Python object, once it is taken.
  using Letter = std::function<nb::object()>;

  void post(Letter letter);
  /// First waits until the sender's last letter has been taken, which holds the sender back.
  void post_in_turn(const std::string& sender, Letter letter);
  /// While the changes add up to more than 0, no sender waits.
  void let_through(int change);

  /// Returns an invalid object if the time runs out.
  nb::object take(std::optional<double> seconds);

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable taken_;
  std::deque<std::pair<std::optional<std::string>, Letter>> letters_;
  std::set<std::string> senders_;
  int let_through_ = 0;
};

/// A C++ callback that posts the pair of a Python callable and its argument.
class Messenger {
 public:
  Messenger(const Handle& mailbox, nb::handle callback)
      : mailbox_(mailbox.get<Mailbox>()), callback_(callback), owner_(python_owner(callback)) {}

  template <typename Value>
  void operator()(Value value) const {
    mailbox_->post([callback = callback_, owner = owner_, value = std::move(value)] {
      return nb::make_tuple(callback, to_python(value));
    });
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  nb::handle callback_;
  Owner owner_;
};

void bind_mailbox(nb::module_& module);

}  // namespace framewell::python
