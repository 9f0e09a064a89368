#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "schedule/backlog.hpp"
#include "schedule/fair_shares.hpp"

namespace framewell::test {

/// Sources and models round the scheduling policy, on a clock of its own. Times are milliseconds.
class Simulation {
 public:
  struct Source : schedule::Claim {
    double fps = 0;  ///< 0 makes it a file, which always has a frame.
    int burst = 1;   ///< This many frames come together.
    std::vector<int> models;

    schedule::Backlog<double> waiting;
    int received = 0;
    int answered = 0;  ///< By its first model.
    int superseded = 0;
    int in_flight = 0;
    double last_sent = -1;
    double oldest = 0;  ///< The greatest age at an answer.
    int late = 0;       ///< Answers at an age of 100 ms or more.
    bool in_order = true;
  };

  /// It runs one batch at a time.
  struct Model {
    int max_batch = 1;
    double fixed_ms = 0;
    double each_ms = 0;
    std::deque<std::pair<Source*, double>> queue;
    bool busy = false;
    std::map<int, int> batches;
  };

  Model& add_model(int max_batch, double fixed_ms, double each_ms);
  /// Its first frame comes `phase` of a frame's time from now.
  Source& add_source(double fps, double weight = 1, double phase = 0,
                     const std::vector<int>& models = {0});
  void run(double seconds);
  /// Forgets answers and ages, so that a test can leave out the start.
  void restart_counts();

  std::deque<Source> sources;

 private:
  Clock::time_point time() const;
  void arrive(Source& source);
  void shed(Source& source);
  void admit();
  void start_batch(int index);

  schedule::FairShares shares_;
  std::deque<Model> models_;
  std::multimap<double, std::function<void()>> events_;
  double now_ = 0;
};

}  // namespace framewell::test
