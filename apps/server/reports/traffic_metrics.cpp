#include <array>
#include <functional>

#include "server/reports/metrics.hpp"
#include "server/reports/records.hpp"

namespace framewell::server {
namespace {

constexpr std::array model_bounds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                  0.1,    0.25,  0.5,    1.0,   2.5,  5.0,   10.0};
/// Fewer, as there may be a thousand cameras.
constexpr std::array camera_bounds{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0};
constexpr int largest_batch_bound = 256;

template <typename Key>
std::int64_t count_of(const std::map<Key, std::int64_t>& counts, Key key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

void add_durations(Family& family, const Labels& labels, const Histogram& ms,
                   std::span<const double> bounds) {
  std::vector<Family::Bucket> buckets;
  for (const double seconds : bounds) buckets.push_back({seconds, ms.count_up_to(seconds * 1000)});
  family.add_histogram(labels, buckets, ms.count(), ms.sum() / 1000);
}

void add_batches(Family& family, const Labels& labels, const std::map<int, std::int64_t>& batches) {
  std::vector<Family::Bucket> buckets;
  for (int bound = 1; bound <= largest_batch_bound; bound *= 2) buckets.push_back({1.0 * bound});
  std::int64_t all = 0;
  std::int64_t items = 0;
  for (const auto& [size, count] : batches) {
    for (Family::Bucket& bucket : buckets) bucket.count += size <= bucket.bound ? count : 0;
    all += count;
    items += size * count;
  }
  family.add_histogram(labels, buckets, all, items);
}

void write_replay_buffers(Exposition& out, std::span<const CameraHealth* const> cameras) {
  const auto fill = [&](Family& family, const auto& figure) {
    for (const CameraHealth* camera : cameras) {
      if (!camera->replay) continue;
      family.add({{"camera", camera->name}}, std::invoke(figure, *camera->replay));
    }
  };
  fill(out.gauge("framewell_replay_held_seconds", "Footage in the camera's replay buffer."),
       &ReplayHealth::held_seconds);
  fill(out.gauge("framewell_replay_held_bytes", "What that footage takes."),
       &ReplayHealth::held_bytes);
  fill(out.counter("framewell_replay_packed_total", "Frames that entered the buffer."),
       &ReplayHealth::packed);
  fill(out.counter("framewell_replay_missed_total", "Answered frames that did not."),
       &ReplayHealth::missed);
  fill(out.counter("framewell_replay_raw_bytes_total", "The packed frames' size before packing."),
       &ReplayHealth::raw_bytes);
  fill(out.counter("framewell_replay_packed_bytes_total", "Their size after it."),
       &ReplayHealth::packed_bytes);
  fill(out.counter("framewell_replay_gpu_seconds_total", "The camera's share of packing time."),
       [](const ReplayHealth& replay) { return replay.gpu_ms / 1000; });
  fill(out.counter("framewell_replay_clips_saved_total", "Files of clips that were saved."),
       &ReplayHealth::clips_saved);
  fill(out.counter("framewell_replay_clips_lost_total", "Files of clips that were lost."),
       &ReplayHealth::clips_lost);
}

}  // namespace

void write_models(Exposition& out, std::span<const ModelEntry> entries, const Health& health) {
  Family& states = out.gauge("framewell_model_state", "1 for the state that the model is in.");
  Family& answered = out.counter("framewell_model_answered_total", "Requests that got a result.");
  Family& drops = out.counter("framewell_model_drops_total", "Sound requests that got none.");
  Family& errors = out.counter("framewell_model_errors_total", "Requests that failed.");
  Family& total =
      out.histogram("framewell_model_latency_seconds", "From a request's arrival to its result.");
  Family& queue = out.histogram("framewell_model_queue_seconds", "A request's wait for its batch.");
  Family& compute = out.histogram("framewell_model_compute_seconds",
                                  "Preparation, network and head, of a request's batch.");
  Family& batches = out.histogram("framewell_model_batch_size", "Requests in each batch.");
  const Traffic none;
  for (const ModelEntry& entry : entries) {
    const Labels model{{"model", entry.name}};
    for (const auto state : {ModelState::loading, ModelState::ready, ModelState::failed}) {
      states.add(model.with("state", state_name(state)), entry.state == state);
    }
    const ModelHealth* record = record_of(entry, health);
    const Traffic& traffic = record != nullptr ? record->traffic : none;
    answered.add(model, traffic.answered);
    for (const auto reason : {DropReason::deadline, DropReason::queue_full}) {
      drops.add(model.with("reason", to_string(reason)), count_of(traffic.drops, reason));
    }
    for (const ErrorCode code : every<ErrorCode>()) {
      if (code == ErrorCode::deadline_exceeded || code == ErrorCode::queue_full) continue;
      errors.add(model.with("reason", to_string(code)), count_of(traffic.errors, code));
    }
    add_durations(total, model, traffic.latency.total, model_bounds);
    add_durations(queue, model, traffic.latency.queue, model_bounds);
    add_durations(compute, model, traffic.latency.gpu, model_bounds);
    add_batches(batches, model, traffic.batches);
  }
}

void write_cameras(Exposition& out, const Health& health) {
  Family& info = out.gauge("framewell_camera_info", "The GPU that decodes the camera, if any.");
  Family& states = out.gauge("framewell_camera_state", "1 for the state that the camera is in.");
  Family& received = out.counter("framewell_camera_received_total", "Frames that arrived.");
  Family& answered = out.counter("framewell_camera_answered_total", "Frames that got a result.");
  Family& drops = out.counter("framewell_camera_drops_total", "Sound frames that got none.");
  Family& errors = out.counter("framewell_camera_errors_total", "Failed frames and connections.");
  Family& reconnections =
      out.counter("framewell_camera_reconnections_total", "Times that the camera came back.");
  Family& latency = out.histogram("framewell_camera_latency_seconds",
                                  "From a decoded frame to its last stage's result.");
  const std::vector<const CameraHealth*> cameras = newest_cameras(health);
  for (const CameraHealth* camera : cameras) {
    const Labels labels{{"camera", camera->name}};
    const Traffic& traffic = camera->traffic;
    info.add(labels.with("uuid", device_uuid(health, camera->gpu)), 1);
    for (const CameraState state : every<CameraState>()) {
      states.add(labels.with("state", to_string(state)), camera->state == state);
    }
    received.add(labels, camera->received);
    answered.add(labels, traffic.answered);
    for (const DropReason reason : every<DropReason>()) {
      drops.add(labels.with("reason", to_string(reason)), count_of(traffic.drops, reason));
    }
    std::int64_t failures = 0;
    for (const auto& [code, count] : traffic.errors) failures += count;
    errors.add(labels, failures);
    reconnections.add(labels, camera->reconnections);
    add_durations(latency, labels, traffic.latency.total, camera_bounds);
  }
  write_replay_buffers(out, cameras);
}

}  // namespace framewell::server
