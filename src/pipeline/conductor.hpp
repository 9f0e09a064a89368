#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "pipeline/flow.hpp"

namespace framewell::pipeline {

/// The thread that runs the cascades, and all that talks to the engines. Their threads only leave
/// it their answers.
class Conductor {
 public:
  Conductor(const Plan& plan, Flow& flow, std::vector<int> cpus,
            std::function<void(const Error&)> on_lost);
  Conductor(const Conductor&) = delete;
  Conductor& operator=(const Conductor&) = delete;
  ~Conductor() { stop(); }

  void wake();
  /// Has `on_lost` called on its own thread.
  void note_loss(const Error& error);
  /// No frame may be in flight.
  void stop();

 private:
  /// Keeps what a model's queue has no place for, so that nothing is refused.
  struct Outlet {
    std::deque<Order> orders;
    int sent = 0;
  };

  void run();
  void take(Answer answer);
  void send_orders();
  void submit(const Order& order);
  void receive(Answer answer);

  const Plan& plan_;
  Flow& flow_;
  const std::function<void(const Error&)> on_lost_;
  std::vector<Outlet> outlets_;
  Progress progress_;
  std::vector<Order> refused_;  ///< Files' orders that met a queue which others had filled.
  Clock::time_point retry_at_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Answer> answers_;
  std::optional<Error> loss_;
  bool woken_ = false;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace framewell::pipeline
