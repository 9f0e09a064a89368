#include "warp/spatial/workspace.hpp"

#include "warp/spatial/operands.hpp"
#include "warp/spatial/sampling.hpp"

namespace framewell::warp {
namespace {

constexpr const char* ledger_owner = "warp";

std::int64_t dense_bytes(const TensorView& view) {
  return element_count(view.shape) * size_of(view.type);
}

}  // namespace

Workspace::Workspace(std::shared_ptr<Device> device, std::shared_ptr<Team> team,
                     std::unique_ptr<Kernels> kernels)
    : device_(std::move(device)),
      team_(std::move(team)),
      kernels_(std::move(kernels)),
      courier_(*device_, *team_, {ledger_owner, MemoryPurpose::staging}),
      sequencer_(device_) {}

void Workspace::order(std::span<const TensorView> arrays, const std::function<void()>& queue) {
  std::vector<Location> locations;
  for (const TensorView& view : arrays) locations.push_back(view.location);
  sequencer_.run(locations, [&](Stream& stream) {
    stream_ = &stream;
    queue();
  });
}

bool Workspace::needs_twin(const TensorView& view) const {
  return device_->is_gpu() && !view.location.on_gpu();
}

std::byte* Workspace::fit(Buffer& buffer, std::int64_t bytes, MemoryPurpose purpose) {
  if (buffer.size() < bytes) {
    // Sizes that creep upwards would otherwise allocate each time.
    if (buffer.size() > 0) {
      bytes = size_class(bytes);
      stream_->finish();
      buffer = {};
    }
    buffer = device_->allocate(bytes, {ledger_owner, purpose});
  }
  return buffer.data();
}

TensorView Workspace::bring(const TensorView& view, Buffer& buffer) {
  if (!needs_twin(view)) return view;
  std::byte* twin = fit(buffer, dense_bytes(view), MemoryPurpose::tensors);
  courier_.upload(*stream_, view, twin);
  return twin_of(view, twin);
}

TensorView Workspace::room_for(const TensorView& output) {
  if (!needs_twin(output)) return output;
  return twin_of(output, fit(output_, dense_bytes(output), MemoryPurpose::tensors));
}

void Workspace::deliver(const TensorView& room, const TensorView& output) {
  if (!needs_twin(output)) return;
  courier_.download(*stream_, static_cast<const std::byte*>(room.data), output);
}

FilterBench Workspace::bench_for(Buffer& result) {
  const auto floats_in = [this](Buffer& buffer) {
    return [this, &buffer](std::int64_t count) {
      return reinterpret_cast<float*>(fit(buffer, count * 4, MemoryPurpose::workspace));
    };
  };
  return {floats_in(result), floats_in(spare_),
          [this](const FilterPass& pass) { kernels_->filter(pass, *stream_); }};
}

void Workspace::place_fields(Route& route) {
  for (int leg = 0; leg < limits::warp_bends; ++leg) {
    FieldSlot& slot = fields_[leg];
    if (route.given[leg]) {
      slot.holds.reset();
      slot.array =
          item_of(bring(*route.given[leg], slot.memory), {.channels = ChannelAxis::first}, 0);
    } else if (route.noise[leg] && route.noise[leg] != slot.holds) {
      slot.holds.reset();
      slot.array = blur_noise(*route.noise[leg], bench_for(slot.memory));
      slot.holds = route.noise[leg];
    }
    route.mapping.legs[leg].field = slot.array;
  }
}

void Workspace::sample(Sampling job) {
  if (job.interpolation == Interpolation::cubic) {
    job.source =
        spline_coefficients(job.source, job.rank, job.border, job.fill, bench_for(spline_));
  }
  kernels_->sample(job, *stream_);
}

}  // namespace framewell::warp
