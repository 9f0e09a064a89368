#include "codec/packer/packer_impl.hpp"

#include "codec/chunks/chunks.hpp"
#include "codec/packer/batches.hpp"
#include "codec/packer/checks.hpp"
#include "core/fail.hpp"
#include "core/frame_event.hpp"
#include "device/packing.hpp"

namespace framewell {

Packer::Impl::Impl(std::shared_ptr<Device> device, const std::shared_ptr<Device>& host,
                   codec::Kit kit, const PackerOptions& options)
    : device_(std::move(device)),
      frames_(device_, MemoryKind::gpu, {options.name, MemoryPurpose::frames}),
      workshop_(device_, host, std::move(kit), options),
      sequencer_(device_) {}

void Packer::Impl::Operands::add(const Frame& frame) {
  if (frame.empty()) return;
  frames.push_back(frame);
  // The stream that wrote a frame of ours may be gone by now.
  if (ready_event(frame) == nullptr) locations.push_back(frame.view().location);
}

void Packer::Impl::Operands::add_output(const Location& location) {
  locations.push_back(location);
  host_output |= !location.on_gpu();
}

Packer::Impl::Job Packer::Impl::run(std::size_t items, Operands operands,
                                    const std::function<void(PackJob::Impl&, Stream&)>& queue) {
  auto job = std::make_shared<PackJob::Impl>(device_, items);
  job->frames = std::move(operands.frames);
  {
    const std::lock_guard lock(mutex_);
    while (!running_.empty() && running_.front()->done()) running_.pop_front();
    sequencer_.run(operands.locations, [&](Stream& stream) {
      for (const Frame& frame : job->frames) {
        if (ready_event(frame) != nullptr) stream.wait(*ready_event(frame));
      }
      workshop_.begin(*job, stream);
      try {
        job->outcomes =
            reinterpret_cast<codec::Outcome*>(workshop_.pinned(items * sizeof(codec::Outcome)));
        std::uninitialized_value_construct_n(job->outcomes, items);
        queue(*job, stream);
      } catch (...) {
        stream.record(*job->end);
        throw;
      }
      stream.record(*job->end);
    });
    if (!operands.host_output) running_.push_back(job);
  }
  if (operands.host_output) job->wait();
  return job;
}

Packer::Impl::Job Packer::Impl::pack(std::span<const PackItem> items, const PackOptions& options) {
  codec::check_options(options);
  std::vector<codec::Task> tasks;
  tasks.reserve(items.size());
  Operands operands;
  for (const PackItem& item : items) {
    tasks.push_back({.header = codec::checked_header(*device_, item, options)});
    operands.add_output(item.output.location);
    operands.add(item.frame);
    operands.add(item.previous);
    if (item.frame.empty()) operands.locations.push_back(item.bytes.location);
  }
  return run(items.size(), std::move(operands), [&](PackJob::Impl& job, Stream& stream) {
    codec::pack_batch(items, tasks, options, {workshop_, job, stream});
  });
}

Packer::Impl::Job Packer::Impl::unpack(std::span<const UnpackItem> items,
                                       const UnpackOptions& options) {
  std::vector<Frame> outputs;
  outputs.reserve(items.size());
  Operands operands;
  for (const UnpackItem& item : items) {
    const Frame& output = outputs.emplace_back(codec::checked_output(*device_, item));
    operands.add_output(output.empty() ? item.bytes.location : item.frame.location);
    operands.locations.push_back(item.record.location);
    operands.add(item.previous);
  }
  return run(items.size(), std::move(operands), [&](PackJob::Impl& job, Stream& stream) {
    codec::unpack_batch(items, outputs, options, {workshop_, job, stream});
  });
}

RecordInfo Packer::Impl::describe(const BytesView& record) {
  codec::check_record(*device_, record);
  RecordInfo info;
  const auto read = [&](const auto& on_host) {
    const std::span start = on_host(std::min(record.size, codec::header_bytes));
    info = codec::is_foreign(start) ? codec::describe_foreign(on_host(record.size))
                                    : codec::info_of(codec::read_header(start));
  };
  if (!record.location.on_gpu()) {
    read([&](std::size_t size) {
      return std::span(static_cast<const std::byte*>(record.data), size);
    });
    return info;
  }
  run(0, {.locations = {record.location, Location{}}, .host_output = true},
      [&](PackJob::Impl& /*job*/, Stream& /*stream*/) {
        read([&](std::int64_t size) {
          return std::span(workshop_.gather({record.data, size, true}, codec::Side::host), size);
        });
      });
  return info;
}

Frame Packer::Impl::unpack_frame(const BytesView& record, const Frame& previous) {
  const RecordInfo info = describe(record);
  if (!info.frame) {
    fail(ErrorCode::invalid_argument, "the record holds bytes, not a frame; use unpack_bytes()");
  }
  if (info.packed_bytes > record.size) throw codec::error_for(codec::Fault::cut_short);
  const FramePacking packing(*info.frame);
  const auto block = frames_.take(packing.bytes);
  const FrameView view = packing.place(*info.frame, block->data(), device_->gpu());
  const UnpackItem item{.record = record, .previous = info.predicted ? previous : Frame()};
  // With its event, the frame names no stream for this call or its readers to be ordered with.
  const Frame frame = ready_after(Frame(view, block), {block, &block->written()});
  codec::checked_output(*device_, item);
  Operands operands{.locations = {Location{}, record.location}, .frames = {frame}};
  operands.host_output = true;
  operands.add(item.previous);
  const Job done = run(1, std::move(operands), [&](PackJob::Impl& job, Stream& stream) {
    codec::unpack_batch({&item, 1}, {&frame, 1}, {}, {workshop_, job, stream});
  });
  if (const auto& error = done->result.items[0].error) throw Error(*error);
  return device_->is_gpu() ? frame : Frame(view, block);
}

}  // namespace framewell
