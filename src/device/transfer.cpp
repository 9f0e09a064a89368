#include "device/transfer.hpp"

#include "core/frame_event.hpp"
#include "core/shape.hpp"
#include "device/packing.hpp"
#include "device/placement_check.hpp"

namespace framewell {
namespace {

std::shared_ptr<const Event> event_of(const std::shared_ptr<Block>& block) {
  return {block, &block->written()};
}

/// Records the block's event after a failure too, since part of the work may be in flight.
template <typename Enqueue>
void write(Block& block, Stream& stream, const Enqueue& enqueue) {
  try {
    enqueue();
  } catch (...) {
    stream.record(block.written());
    throw;
  }
  stream.record(block.written());
}

}  // namespace

Transfer::Transfer(std::shared_ptr<Device> device, const std::string& owner)
    : device_(std::move(device)),
      frames_(device_, MemoryKind::gpu, {owner, MemoryPurpose::frames}),
      host_frames_(device_, MemoryKind::host, {owner, MemoryPurpose::frames}),
      tensors_(device_, MemoryKind::gpu, {owner, MemoryPurpose::tensors}),
      events_(device_, MemoryKind::gpu, {owner, MemoryPurpose::frames}),
      ring_(device_, {owner, MemoryPurpose::staging}) {}

void Transfer::reserve() {
  if (device_->is_gpu()) ring_.reserve();
}

Frame Transfer::to_device(const Frame& frame, Loan loan) {
  check_placement(*device_, frame);
  const FrameView& view = frame.view();
  if (!usable_in_place(view.location, frame.owner() != nullptr, loan)) return copy_checked(frame);
  if (ready_event(frame) != nullptr || !view.location.on_gpu()) return frame;
  return ready_after(frame, mark(view.location));
}

DeviceTensor Transfer::to_device(const Tensor& tensor, Loan loan) {
  check_placement(*device_, tensor);
  const Location& location = tensor.view().location;
  if (tensor.dense() && usable_in_place(location, tensor.owner() != nullptr, loan)) {
    return {tensor, location.on_gpu() ? mark(location) : nullptr};
  }

  const std::int64_t bytes = checked_bytes(tensor.type(), tensor.shape());
  const auto block = tensors_.take(bytes);
  if (location.on_gpu()) {
    const auto stream = device_->borrow_stream(location.stream);
    block->keep_source(tensor.owner());
    write(*block, *stream, [&] { stream->gather(block->data(), tensor); });
  } else {
    fill_from_host(*block, bytes, [&](std::int64_t offset, std::span<std::byte> part) {
      pack(tensor, offset, part);
    });
  }
  TensorView view{.type = tensor.type(),
                  .shape = tensor.shape(),
                  .data = block->data(),
                  .location = {.gpu = device_->gpu()}};
  return {Tensor(std::move(view), block), device_->is_gpu() ? event_of(block) : nullptr};
}

Frame Transfer::copy(const Frame& frame) {
  check_placement(*device_, frame);
  return copy_checked(frame);
}

Frame Transfer::to_host(const Frame& frame) {
  if (!frame.view().location.on_gpu()) {
    frame.wait();
    return frame;
  }
  // Packing on the GPU costs little beside the bus, and leaves one run of bytes to download.
  const Frame packed = copy(frame);
  packed.wait();
  const FramePacking packing(packed.view());
  const auto block = host_frames_.take(packing.bytes);
  ring_.take()->download(static_cast<const std::byte*>(packed.view().planes[0].data),
                         {block->data(), static_cast<std::size_t>(packing.bytes)});
  return Frame(packing.place(packed.view(), block->data(), Location::host), block);
}

void Transfer::download(Stream& stream, const void* from, std::span<std::byte> to) {
  if (!device_->is_gpu()) return stream.copy(to.data(), from, std::ssize(to));
  stream.finish();  // First, so that no lane is kept from other threads during a long run.
  ring_.take()->download(static_cast<const std::byte*>(from), to);
}

bool Transfer::usable_in_place(const Location& location, bool owned, Loan loan) const {
  return location.gpu == device_->gpu() && (owned || loan == Loan::until_released);
}

std::shared_ptr<const Event> Transfer::mark(const Location& location) {
  const auto block = events_.take(0);
  device_->borrow_stream(location.stream)->record(block->written());
  return event_of(block);
}

void Transfer::fill_from_host(Block& block, std::int64_t bytes, const Lane::Fill& fill) {
  if (bytes == 0) return;
  if (!device_->is_gpu()) return fill(0, {block.data(), static_cast<std::size_t>(bytes)});
  const auto lane = ring_.take();
  write(block, lane->stream(), [&] { lane->upload(block.data(), bytes, fill); });
}

Frame Transfer::copy_checked(const Frame& frame) {
  const FrameView& view = frame.view();
  const FramePacking packing(view);
  const auto block = frames_.take(packing.bytes);
  const auto copy_planes = [&](Stream& stream) {
    write(*block, stream, [&] {
      for (int index = 0; index < packing.plane_count; ++index) {
        const auto& plane = packing.planes[index];
        stream.copy_rows(block->data() + plane.offset, plane.pitch, view.planes[index], plane.size);
      }
    });
    // An owner may reuse the pixels as soon as it is let go, whatever the stream still holds.
    if (ready_event(frame) != nullptr || frame.owner()) {
      stream.hold(frame.owner());
      stream.finish();
    }
  };

  frame.wait();
  if (!view.location.on_gpu()) {
    fill_from_host(*block, packing.bytes, [&](std::int64_t offset, std::span<std::byte> part) {
      packing.pack(view, offset, part);
    });
  } else if (ready_event(frame) != nullptr) {
    copy_planes(ring_.take()->stream());  // The stream that wrote it may be gone by now.
  } else {
    copy_planes(*device_->borrow_stream(view.location.stream));
  }
  return ready_after(Frame(packing.place(view, block->data(), device_->gpu()), block),
                     device_->is_gpu() ? event_of(block) : nullptr);
}

}  // namespace framewell
