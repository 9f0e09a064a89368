#include "pipeline/track/tracker.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/track/assignment.hpp"

namespace framewell::track {
namespace {

/// Much of the background is weak detections, so one has to fit well.
constexpr float least_weak_iou = 0.5F;

/// So that a track does not take the box of the one that it is hidden behind.
constexpr float hidden_trust = 0.75F;

float overlap_of(const Box& a, const Box& b) {
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  if (!(width > 0 && height > 0)) return 0;
  const auto area = [](const Box& box) { return (box.right - box.left) * (box.bottom - box.top); };
  return width * height / (area(a) + area(b) - width * height);
}

}  // namespace

Tracker::Update Tracker::update(std::span<const Detection> detections, double time) {
  Update update{.ids = std::vector(detections.size(), no_track)};
  const auto forget = [&](const auto& test) {
    for (const Track& track : tracks_) {
      if (test(track)) update.forgotten.push_back(track.id);
    }
    std::erase_if(tracks_, test);
  };

  const bool is_first = !time_;
  const double elapsed = std::max(time - std::exchange(time_, time).value_or(time), 0.0);
  const double memory = std::chrono::duration<double>(options_.memory).count();
  for (Track& track : tracks_) {
    track.visible = std::exchange(track.matched, false);
    track.hidden_for += elapsed;
    if (!track.visible) track.motion.stop_growing();
    track.motion.advance(elapsed);
  }
  // What a slow source shows in every frame is not hidden between them.
  const double usual = std::min(elapsed, interval_);
  if (!is_first) interval_ = elapsed;
  forget([&](const Track& track) {
    // The margin is for rounding, where a track is hidden for exactly `memory`.
    return restart_ || track.hidden_for - (track.visible ? usual : 0) > memory + 1e-6;
  });
  restart_ = false;

  for (const bool confirmed : {true, false}) {
    for (const bool weak : {false, true}) match({confirmed, weak}, detections, update.ids);
  }
  forget([](const Track& track) { return !track.confirmed; });

  for (std::size_t i = 0; i < detections.size(); ++i) {
    if (update.ids[i] != no_track || !(detections[i].score > confidence_)) continue;
    update.ids[i] = ++last_id_;
    tracks_.push_back({last_id_, detections[i].class_id, Motion(detections[i].box)});
  }
  if (std::ssize(tracks_) > most_tracks) {
    std::ranges::sort(tracks_, {},
                      [](const Track& one) { return std::pair(one.hidden_for, -one.id); });
    for (; std::ssize(tracks_) > most_tracks; tracks_.pop_back()) {
      update.forgotten.push_back(tracks_.back().id);
    }
  }
  return update;
}

void Tracker::match(Round round, std::span<const Detection> detections,
                    std::span<std::int64_t> ids) {
  std::vector<int> open;
  for (int i = 0; i < std::ssize(detections); ++i) {
    if (ids[i] == no_track && (detections[i].score > confidence_) != round.weak) open.push_back(i);
  }
  if (open.empty()) return;

  const float least = round.weak ? std::max(options_.min_iou, least_weak_iou) : options_.min_iou;
  std::vector<Track*> tracks;
  std::vector<std::vector<Candidate>> rows;
  for (Track& track : tracks_) {
    if (track.matched || track.confirmed != round.confirmed) continue;
    if (round.weak && !track.visible) continue;
    tracks.push_back(&track);
    std::vector<Candidate>& row = rows.emplace_back();
    const Box expected = track.motion.box();
    for (const int i : open) {
      if (detections[i].class_id != track.class_id) continue;
      // Counted from the threshold, so that two poor pairs do not outweigh a good one.
      const float gain = overlap_of(expected, detections[i].box) - least;
      if (gain > 0) row.push_back({i, track.visible ? gain : gain * hidden_trust});
    }
  }

  const std::vector<int> chosen = assign(rows, static_cast<int>(detections.size()));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (chosen[row] == unpaired) continue;
    Track& track = *tracks[row];
    track.motion.correct(detections[chosen[row]].box);
    track.matched = track.confirmed = true;
    track.hidden_for = 0;
    ids[chosen[row]] = track.id;
  }
}

}  // namespace framewell::track
