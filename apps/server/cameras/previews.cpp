#include "server/cameras/previews.hpp"

#include <pthread.h>

#include <algorithm>

#include "server/cameras/base64.hpp"
#include "server/http/cores.hpp"
#include "server/pictures/preview.hpp"

namespace framewell::server {
namespace {

constexpr int preview_side = 480;
/// Each holds a frame, which may be on a GPU.
constexpr std::size_t most_waiting_previews = 32;

/// An eighth of those that the process may run on, and at most four.
double cores_for_previews() { return std::min(usable_cores() / 8.0, 4.0); }

}  // namespace

Previews::Previews(Runtime runtime, const Events& events)
    : runtime_(std::move(runtime)), events_(events), turns_(cores_for_previews()) {
  while (static_cast<double>(threads_.size()) < cores_for_previews()) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

void Previews::offer(const std::shared_ptr<Camera>& camera, const FrameResult& frame,
                     std::string line) {
  if (events_.audience(Topic::preview, camera->name()).empty() || !takes_frame(*camera)) return;
  if (line.empty()) line = camera->line_of(frame);
  const std::lock_guard lock(mutex_);
  jobs_.push_back({camera, frame.picture.frame, std::move(line)});
  camera->has_preview_under_way = true;
  has_job_.notify_one();
}

bool Previews::takes_frame(Camera& camera) {
  const std::lock_guard lock(mutex_);
  return !camera.has_preview_under_way && jobs_.size() < most_waiting_previews &&
         turns_.take(camera.preview_place, PreviewTurns::Clock::now());
}

void Previews::wait_for(const Camera& camera) {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return !camera.has_preview_under_way; });
}

void Previews::work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "fw-preview");
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    const auto started = PreviewTurns::Clock::now();
    try {
      make(job);
    } catch (const std::exception& error) {
      job.camera->note_error(fmt::format("cannot make a preview: {}", error.what()));
    }
    job.frame = {};
    lock.lock();
    turns_.measure(PreviewTurns::Clock::now() - started);
    job.camera->has_preview_under_way = false;
    finished_.notify_all();
  }
}

void Previews::make(const Job& job) {
  const Audience viewers = events_.audience(Topic::preview, job.camera->name());
  if (viewers.empty()) return;
  const std::string jpeg = preview_jpeg(runtime_, job.frame, preview_side);
  ++made_;
  send_to(viewers, "preview",
          fmt::format(R"({{"result":{},"jpeg":"{}"}})", job.line, base64(jpeg)));
}

}  // namespace framewell::server
