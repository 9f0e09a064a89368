#include "codec/packer/workshop.hpp"

#include <utility>

#include "codec/chunks/chunks.hpp"
#include "codec/frame/cpu_coder.hpp"
#include "core/os.hpp"

namespace framewell::codec {
namespace {

std::size_t index_of(Side side) { return static_cast<std::size_t>(side); }

Side side_of(const Region& region) { return region.gpu ? Side::gpu : Side::host; }

/// Within one side.
void copy_rows(Stream& stream, Region::Rows to, Region::Rows from) {
  if (to.size.rows == 1) return stream.copy(to.data, from.data, to.bytes());
  // Only a source's pitch may be negative, so then both are taken from their last rows.
  if (to.pitch < 0) {
    for (Region::Rows* rows : {&to, &from}) {
      rows->data += (rows->size.rows - 1) * rows->pitch;
      rows->pitch = -rows->pitch;
    }
  }
  stream.copy_rows(to.data, to.pitch, {from.data, from.pitch}, to.size);
}

/// Calls `visit` with each part of a region, and that part's place in the dense form.
template <typename Visit>
void for_each_part(const Region& region, const std::byte* dense, const Visit& visit) {
  for (const Region::Rows& rows : region.parts) {
    visit(rows, Region::Rows{const_cast<std::byte*>(dense), rows.size.row_bytes, rows.size});
    dense += rows.bytes();
  }
}

}  // namespace

Workshop::Workshop(std::shared_ptr<Device> device, const std::shared_ptr<Device>& host, Kit kit,
                   const PackerOptions& options)
    : device_(std::move(device)),
      kit_(std::move(kit)),
      options_(options),
      rooms_{BufferPool(host, MemoryKind::host, {options.name, MemoryPurpose::staging}),
             BufferPool(device_, MemoryKind::gpu, {options.name, MemoryPurpose::staging})},
      pinned_(device_, MemoryKind::pinned, {options.name, MemoryPurpose::tables}),
      host_stream_(host->make_stream()) {
  coders_[index_of(Side::host)] = {make_cpu_frame_coder(), make_cpu_chunk_coder()};
  if (kit_.make_frame_coder) coders_[index_of(Side::gpu)].frames = kit_.make_frame_coder();
}

void Workshop::begin(PackJob::Impl& job, Stream& stream) {
  job_ = &job;
  stream_ = &stream;
}

Side Workshop::side_for(Codec codec) {
  Coders& gpu = coders_[index_of(Side::gpu)];
  if (codec == Codec::frame) return gpu.frames ? Side::gpu : Side::host;
  if (!gpu.chunks) gpu.chunks = kit_.make_chunk_coder ? kit_.make_chunk_coder() : nullptr;
  return *gpu.chunks ? Side::gpu : Side::host;
}

void Workshop::pack(Side side, std::span<const Task> tasks, Outcome* outcomes) {
  code(&Coder::pack, side, tasks, outcomes);
}

void Workshop::unpack(Side side, std::span<const Task> tasks, Outcome* outcomes) {
  code(&Coder::unpack, side, tasks, outcomes);
}

void Workshop::code(Direction direction, Side side, std::span<const Task> tasks,
                    Outcome* outcomes) {
  side_ = side;
  const Coders& coders = coders_[index_of(side)];
  const bool frames = tasks[0].header.codec == static_cast<int>(Codec::frame);
  Coder& coder = frames ? *coders.frames : **coders.chunks;
  if (side == Side::host) {
    const auto start = Clock::now();
    (coder.*direction)(tasks, outcomes, *this);
    job_->result.codec_ms += milliseconds(Clock::now() - start);
    return;
  }
  Stopwatch& stopwatch = *job_->stopwatches.emplace_back(kit_.make_stopwatch());
  unstarted_ = &stopwatch;
  (coder.*direction)(tasks, outcomes, *this);
  stopwatch.stop(stream());
  job_->result.on_gpu = true;
}

Stream& Workshop::stream() {
  if (side_ == Side::host) return *host_stream_;
  // No sooner, as the GPU is free for other work while a coder fills in its tables.
  if (unstarted_ != nullptr) std::exchange(unstarted_, nullptr)->start(*stream_);
  return *stream_;
}

Team& Workshop::team() {
  const int cores = os::core_count();
  if (!team_) team_.emplace(options_.threads == 0 ? cores : std::min(options_.threads, cores));
  return *team_;
}

std::byte* Workshop::scratch(std::int64_t bytes) {
  std::shared_ptr<Buffer>& buffer = scratch_[index_of(side_)];
  if (!buffer || buffer->size() < bytes) {
    // This job's work follows all that used the old one.
    job_->memory.push_back(std::exchange(buffer, nullptr));
    buffer = std::make_shared<Buffer>(
        device_->allocate(side_ == Side::gpu ? MemoryKind::gpu : MemoryKind::host,
                          size_class(bytes), {options_.name, MemoryPurpose::workspace}));
  }
  return buffer->data();
}

std::byte* Workshop::pinned(std::int64_t bytes) {
  const auto block = pinned_.take(bytes);
  job_->memory.push_back(block);
  return block->data();
}

std::byte* Workshop::room(Side side, std::int64_t bytes) {
  const auto block = rooms_[index_of(side)].take(std::max<std::int64_t>(bytes, 1));
  job_->memory.push_back(block);
  return block->data();
}

std::byte* Workshop::room_for(const Region& region, Side side) {
  return region.dense() && side == side_of(region) ? region.parts[0].data
                                                   : room(side, region.bytes);
}

std::byte* Workshop::gather(const Region& region, Side side) {
  std::byte* const dense = room_for(region, side);
  if (side == Side::gpu && !region.gpu) {
    cross(region, dense, side);
  } else if (side == Side::host && region.gpu) {
    cross({dense, region.bytes, false}, gather(region, Side::gpu), side);
  } else if (!region.dense()) {
    for_each_part(region, dense, [&](const Region::Rows& rows, const Region::Rows& place) {
      copy_rows(stream_of(side), place, rows);
    });
  }
  return dense;
}

void Workshop::scatter(const std::byte* dense, Side side, const Region& region) {
  if (side == Side::gpu && !region.gpu) {
    cross(region, const_cast<std::byte*>(dense), Side::host);
  } else if (side == Side::host && region.gpu) {
    std::byte* const twin = room_for(region, Side::gpu);
    cross({dense, region.bytes, false}, twin, Side::gpu);
    scatter(twin, Side::gpu, region);
  } else if (!region.dense()) {
    for_each_part(region, dense, [&](const Region::Rows& rows, const Region::Rows& place) {
      copy_rows(stream_of(side), rows, place);
    });
  }
}

void Workshop::cross(const Region& host, std::byte* gpu, Side to) {
  if (!courier_)
    courier_.emplace(*device_, team(), MemoryTag{options_.name, MemoryPurpose::staging});
  if (to == Side::host) stream_->finish();  // So that the codec's time is not counted twice.
  const auto start = Clock::now();
  for_each_part(host, gpu, [&](const Region::Rows& rows, const Region::Rows& place) {
    const TensorView view{
        DataType::uint8, {rows.size.rows, rows.size.row_bytes}, rows.data, {rows.pitch, 1}};
    if (to == Side::gpu) {
      courier_->upload(*stream_, view, place.data);
    } else {
      courier_->download(*stream_, place.data, view);
    }
  });
  job_->result.transfer_ms += milliseconds(Clock::now() - start);
}

}  // namespace framewell::codec
