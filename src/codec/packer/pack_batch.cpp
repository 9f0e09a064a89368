#include <utility>

#include "codec/frame/tiling.hpp"
#include "codec/packer/batches.hpp"

namespace framewell::codec {
namespace {

void pack_run(std::span<const PackItem> items, std::span<Task> tasks, Outcome* outcomes,
              const PackOptions& options, const Call& call) {
  const auto codec = static_cast<Codec>(tasks[0].header.codec);
  const Side side = call.workshop.side_for(codec);
  const auto record_of = [&](std::size_t i, std::int64_t bytes) {
    return Region(items[i].output.data, bytes, items[i].output.location.on_gpu());
  };
  for (std::size_t i = 0; i < items.size(); ++i) {
    const PackItem& item = items[i];
    Task& task = tasks[i];
    const FrameView& view = item.frame.view();
    if (codec == Codec::frame) {
      task.frame = call.bring(view, side);
      task.previous = call.bring(item.previous.view(), side);
    } else if (item.frame.empty()) {
      task.bytes = call.workshop.gather(
          {item.bytes.data, item.bytes.size, item.bytes.location.on_gpu()}, side);
    } else {
      task.bytes = call.workshop.gather(Region(view), side);
    }
    task.record_room =
        item.frame.empty() ? packed_bound(item.bytes.size, options) : packed_bound(view, options);
    task.record = call.workshop.room_for(record_of(i, task.record_room), side);
  }

  call.workshop.pack(side, tasks, outcomes);
  bool sizes_known = side == Side::host;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (tasks[i].record == items[i].output.data) continue;
    if (!std::exchange(sizes_known, true)) call.stream.finish();
    call.workshop.scatter(tasks[i].record, side, record_of(i, outcomes[i].bytes));
  }
}

}  // namespace

FrameView Call::bring(const FrameView& view, Side side) const {
  if (view.width == 0 || view.location.on_gpu() == (side == Side::gpu)) return view;
  return dense_view(view, workshop.gather(Region(view), side));
}

void pack_batch(std::span<const PackItem> items, std::span<Task> tasks, const PackOptions& options,
                const Call& call) {
  for (std::size_t first = 0, count = 0; first < tasks.size(); first += count) {
    for (count = 1; first + count < tasks.size(); ++count) {
      if (tasks[first + count].header.codec != tasks[first].header.codec) break;
    }
    pack_run(items.subspan(first, count), tasks.subspan(first, count), call.job.outcomes + first,
             options, call);
  }
}

}  // namespace framewell::codec
