#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "server/cameras/camera.hpp"
#include "server/cameras/events.hpp"

namespace framewell::server {

/// Turns some of the cameras' frames into JPEGs for those who look, on threads of its own that
/// sleep otherwise. Safe from any thread.
class Previews {
 public:
  Previews(Runtime runtime, const Events& events);

  /// Lets the frame pass unless someone looks and it is the camera's turn. `line` is its result's
  /// JSON, or empty if that has not been made.
  void offer(const std::shared_ptr<Camera>& camera, const FrameResult& frame, std::string line);
  /// Returns once no preview of it is under way.
  void wait_for(const Camera& camera);

  std::int64_t made() const { return made_; }

 private:
  struct Job {
    std::shared_ptr<Camera> camera;
    Frame frame;
    std::string line;
  };

  bool takes_frame(Camera& camera);
  void work(const std::stop_token& stop);
  void make(const Job& job);

  const Runtime runtime_;
  const Events& events_;
  std::atomic<std::int64_t> made_ = 0;

  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::condition_variable finished_;
  PreviewTurns turns_;
  std::deque<Job> jobs_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end first.
};

}  // namespace framewell::server
