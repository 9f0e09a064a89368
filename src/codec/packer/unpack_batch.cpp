#include <set>

#include "codec/chunks/chunks.hpp"
#include "codec/frame/tiling.hpp"
#include "codec/packer/batches.hpp"
#include "core/fail.hpp"

namespace framewell::codec {
namespace {

/// An item whose header is known.
struct Reading {
  Header header;
  Side side = Side::host;
  FrameView frame;  ///< Where the frame codec's picture goes.
  Region record;
  Region output;
  FrameView previous;
};

bool same_picture(const FrameView& a, const FrameView& b) {
  return a.format == b.format && a.width == b.width && a.height == b.height;
}

class Unpacking {
 public:
  Unpacking(std::span<const UnpackItem> items, std::span<const Frame> outputs,
            const UnpackOptions& options, const Call& call)
      : items_(items), outputs_(outputs), options_(options), call_(call) {}

  void run() {
    const std::byte* const headers = fetch_headers();
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const BytesView& record = items_[i].record;
      const std::span start(record.location.on_gpu() ? headers + i * header_bytes
                                                     : static_cast<const std::byte*>(record.data),
                            std::min(record.size, header_bytes));
      std::optional<Reading> reading;
      try {
        if (taken_on_trust(i)) {
          reading = trusted(i);
        } else if (!is_foreign(start)) {
          reading = read(i, read_header(start));
        }
      } catch (const Error& error) {
        if (error.code() == ErrorCode::device_lost) throw;
        call_.job.result.items[i].error = error;
      }
      if (!reading || !joins(*reading)) flush();
      if (reading) {
        add(i, *reading);
      } else if (!call_.job.result.items[i].error) {
        unpack_foreign_item(i);
      }
    }
    flush();
  }

 private:
  /// The kernels then check the header, and the host need not wait to see it.
  bool taken_on_trust(std::size_t i) const {
    return options_.codec == Codec::frame && items_[i].record.location.on_gpu() &&
           !outputs_[i].empty() && call_.workshop.side_for(Codec::frame) == Side::gpu;
  }

  const std::byte* fetch_headers() const {
    std::byte* headers = nullptr;
    bool must_wait = false;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const BytesView& record = items_[i].record;
      if (!record.location.on_gpu()) continue;
      if (headers == nullptr) headers = call_.workshop.pinned(std::ssize(items_) * header_bytes);
      if (taken_on_trust(i)) continue;
      call_.stream.copy(headers + i * header_bytes, record.data,
                        std::min(record.size, header_bytes));
      must_wait = true;
    }
    if (must_wait) call_.stream.finish();
    return headers;
  }

  Reading trusted(std::size_t i) const {
    const UnpackItem& item = items_[i];
    Reading reading{.side = Side::gpu,
                    .frame = outputs_[i].view(),
                    .record = {item.record.data, item.record.size, true},
                    .output = Region(outputs_[i].view()),
                    .previous = item.previous.view()};
    set_picture(reading.header, reading.frame);
    return reading;
  }

  Reading read(std::size_t i, const Header& header) const {
    const UnpackItem& item = items_[i];
    const RecordInfo info = info_of(header);
    if (header.packed_bytes > item.record.size) throw error_for(Fault::cut_short);
    Reading reading{
        .header = header,
        .frame = outputs_[i].view(),
        .record = {item.record.data, header.packed_bytes, item.record.location.on_gpu()}};
    if (info.codec != options_.codec.value_or(info.codec) ||
        (!outputs_[i].empty() && !(info.frame && same_picture(*info.frame, reading.frame)))) {
      throw error_for(Fault::other_contents);
    }
    if (outputs_[i].empty() && item.bytes.size < header.unpacked_bytes) {
      fail(ErrorCode::invalid_argument, "the record holds {} bytes, but there is room for {}",
           header.unpacked_bytes, item.bytes.size);
    }
    if (outputs_[i].empty() && info.codec == Codec::frame) {
      FrameView dense = dense_view(*info.frame, static_cast<std::byte*>(item.bytes.data));
      dense.location = item.bytes.location;
      reading.frame = Frame(dense).view();
    }
    reading.output = outputs_[i].empty() ? Region(item.bytes.data, header.unpacked_bytes,
                                                  item.bytes.location.on_gpu())
                                         : Region(reading.frame);
    if (reading.output.overlaps(item.record.data, header.packed_bytes)) {
      fail(ErrorCode::invalid_argument, "a record and its contents overlap in memory");
    }
    if (info.predicted) {
      reading.previous = item.previous.view();
      if (item.previous.empty()) throw error_for(Fault::needs_previous);
      if (!same_picture(reading.previous, reading.frame)) throw error_for(Fault::wrong_previous);
    }
    // What nvCOMP does with damaged bytes is undefined.
    const bool safe = info.codec == Codec::frame || info.checksum;
    reading.side = safe ? call_.workshop.side_for(info.codec) : Side::host;
    return reading;
  }

  /// Whether it can run at the same time as those that are waiting.
  bool joins(const Reading& next) const {
    if (run_.empty()) return true;
    const void* const output = next.output.parts[0].data;
    return next.side == run_[0].side && next.header.codec == run_[0].header.codec &&
           !written_.contains(next.previous.planes[0].data) && !written_.contains(output) &&
           !read_.contains(output);
  }

  void add(std::size_t i, const Reading& reading) {
    if (run_.empty()) first_ = i;
    run_.push_back(reading);
    written_.insert(reading.output.parts[0].data);
    if (reading.previous.width > 0) read_.insert(reading.previous.planes[0].data);
  }

  void flush() {
    if (run_.empty()) return;
    const Side side = run_[0].side;
    const bool frames = run_[0].header.codec == static_cast<int>(Codec::frame);
    std::vector<Task> tasks;
    tasks.reserve(run_.size());
    for (const Reading& reading : run_) {
      Task& task = tasks.emplace_back(Task{.header = reading.header,
                                           .record = call_.workshop.gather(reading.record, side),
                                           .record_room = reading.record.bytes,
                                           .frame = reading.frame,
                                           .previous = call_.bring(reading.previous, side)});
      if (frames && reading.output.gpu == (side == Side::gpu)) continue;
      task.bytes = call_.workshop.room_for(reading.output, side);
      if (frames) task.frame = dense_view(reading.frame, task.bytes);
    }
    call_.workshop.unpack(side, tasks, call_.job.outcomes + first_);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (tasks[i].bytes != nullptr) call_.workshop.scatter(tasks[i].bytes, side, run_[i].output);
    }
    run_.clear();
    written_.clear();
    read_.clear();
  }

  void unpack_foreign_item(std::size_t i) const {
    const UnpackItem& item = items_[i];
    const bool to_gpu = item.bytes.location.on_gpu();
    const std::span record(
        call_.workshop.gather({item.record.data, item.record.size, item.record.location.on_gpu()},
                              Side::host),
        item.record.size);
    std::byte* const room =
        call_.workshop.room_for({item.bytes.data, item.bytes.size, to_gpu}, Side::host);
    std::int64_t& bytes = call_.job.outcomes[i].bytes;
    const auto start = Clock::now();
    try {
      if (!outputs_[i].empty() || options_.codec == Codec::frame) {
        throw error_for(Fault::other_contents);
      }
      bytes = unpack_foreign(record, std::span(room, item.bytes.size));
    } catch (const Error& error) {
      call_.job.result.items[i].error = error;
    }
    call_.job.result.codec_ms += milliseconds(Clock::now() - start);
    call_.workshop.scatter(room, Side::host, {item.bytes.data, bytes, to_gpu});
  }

  std::span<const UnpackItem> items_;
  std::span<const Frame> outputs_;
  const UnpackOptions& options_;
  const Call& call_;

  std::vector<Reading> run_;
  std::size_t first_ = 0;  ///< The run's first item.
  std::set<const void*> written_;
  std::set<const void*> read_;
};

}  // namespace

void unpack_batch(std::span<const UnpackItem> items, std::span<const Frame> outputs,
                  const UnpackOptions& options, const Call& call) {
  Unpacking(items, outputs, options, call).run();
}

}  // namespace framewell::codec
