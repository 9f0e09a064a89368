#include "device/sequencer.hpp"

#include <map>

namespace framewell {

Sequencer::Sequencer(std::shared_ptr<Device> device)
    : device_(std::move(device)),
      mark_(device_->make_event()),
      done_(device_->make_event()),
      own_stream_(device_->make_stream()) {}

Sequencer::~Sequencer() { device_->settle(*done_); }

void Sequencer::run(std::span<const Location> locations,
                    const std::function<void(Stream&)>& queue) {
  std::map<void*, std::unique_ptr<Stream>> callers;
  bool staged = locations.empty();
  for (const Location& location : locations) {
    if (!location.on_gpu()) {
      staged = true;
    } else if (auto& stream = callers[location.stream]; !stream) {
      stream = device_->borrow_stream(location.stream);
    }
  }
  // Staging has threads, to which a caller's per-thread stream would mean another stream.
  Stream& chosen = staged ? *own_stream_ : *callers[locations[0].stream];
  chosen.wait(*done_);
  for (const auto& [handle, stream] : callers) {
    if (stream.get() == &chosen) continue;
    stream->record(*mark_);
    chosen.wait(*mark_);
  }
  const auto hand_back = [&] {
    chosen.record(*done_);
    for (const auto& [handle, stream] : callers) {
      if (stream.get() != &chosen) stream->wait(*done_);
    }
  };
  try {
    queue(chosen);
  } catch (...) {
    hand_back();
    throw;
  }
  hand_back();
}

}  // namespace framewell
