#include <utility>

#include <framewell/limits.hpp>

#include "codec/file/common.hpp"
#include "codec/file/parts.hpp"
#include "core/clock.hpp"
#include "core/fail.hpp"
#include "core/frame_event.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

/// Before the file is touched.
PackWriterOptions checked_options(PackWriterOptions options) {
  if (options.key_interval < 1) {
    fail(ErrorCode::invalid_argument, "the key interval is {}, and must be 1 or more",
         options.key_interval);
  }
  codec::check_metadata(options.metadata);
  if (options.pack.codec == Codec::frame) options.pack.codec.reset();
  if (options.pack.codec) options.key_interval = 1;
  packed_bound(0, options.pack);
  return options;
}

}  // namespace

class PackWriter::Impl {
 public:
  Impl(Packer packer, const std::filesystem::path& path, const PackWriterOptions& options)
      : packer_(std::move(packer)),
        options_(checked_options(options)),
        file_(path, os::File::Mode::write) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    try {
      close();
    } catch (const std::exception&) {
      // The file reads as one that was cut off.
    }
  }

  void write(const Frame& frame, std::optional<double> time, std::optional<std::int64_t> index) {
    if (frame.empty()) fail(ErrorCode::invalid_argument, "the frame is empty");
    PackItem item{.frame = frame, .index = index.value_or(next_index_)};
    const double rate = options_.metadata.frame_rate;
    item.time = time.value_or(rate > 0 ? static_cast<double>(item.index) / rate : 0);
    write({item});
  }

  void write(std::vector<PackItem> items) {
    check_room_for(std::ssize(items));
    const Chain chain = link(items);
    give_outputs(items);
    const PackResult result = packer_.pack(items, options_.pack).wait();
    for (const PackOutcome& outcome : result.items) {
      if (outcome.error) throw Error(*outcome.error);
    }
    const Chain next{kept(chain.previous), chain.length};
    codec::add_times(totals_, result);
    for (const PackItem& item : items) {
      const auto* record = static_cast<const std::byte*>(item.output.data);
      append(codec::read_header({record, codec::header_bytes}), record);
    }
    chain_ = next;
  }

  void write_record(const BytesView& record) {
    check_room_for(1);
    if (record.location.on_gpu() || record.data == nullptr || record.size < 0) {
      fail(ErrorCode::invalid_argument, "a record to write must be in host memory");
    }
    const std::span bytes(static_cast<const std::byte*>(record.data), record.size);
    const codec::Header header = codec::read_header(bytes);
    if (header.packed_bytes > record.size) throw codec::error_for(codec::Fault::cut_short);
    const RecordInfo info = codec::info_of(header);
    if (info.predicted && !codec::same_layout(*info.frame, last_frame_)) {
      fail(ErrorCode::invalid_argument,
           "a predicted record must follow the frame that it needs; start at a key frame");
    }
    append(header, bytes.data());
    if (info.frame) chain_ = {};
  }

  void close() {
    if (closed_) return;
    check_room_for(0);
    start(true);
    put(codec::make_index(totals_.packed_bytes, entries_));
    on_disk([&] { file_.finish(); });
    closed_ = true;
    chain_ = {};
    records_ = {};
  }

  const PackTotals& totals() const { return totals_; }

 private:
  /// The frames since a key frame. It has no `previous` if the next must be a key frame too.
  struct Chain {
    Frame previous;
    int length = 0;
  };

  Chain link(std::vector<PackItem>& items) const {
    Chain chain = chain_;
    for (PackItem& item : items) {
      item.previous = {};
      if (item.frame.empty()) continue;
      if (!codec::same_layout(item.frame.view(), chain.previous.view())) chain = {};
      item.previous = std::exchange(chain.previous, item.frame);
      if (++chain.length == options_.key_interval) chain = {};
    }
    return chain;
  }

  void give_outputs(std::vector<PackItem>& items) {
    std::int64_t room = 0;
    for (PackItem& item : items) {
      const std::int64_t bound = item.frame.empty()
                                     ? packed_bound(item.bytes.size, options_.pack)
                                     : packed_bound(item.frame.view(), options_.pack);
      item.output = {.size = round_up(bound, codec::record_alignment)};
      room += item.output.size;
    }
    std::byte* next = records_.take(room);
    for (PackItem& item : items) item.output.data = std::exchange(next, next + item.output.size);
  }

  /// A capture loop overwrites its buffer before the next frame comes, and in Python that buffer
  /// always has an owner. So only frames that Framewell put on a GPU are not copied.
  Frame kept(const Frame& frame) const {
    if (frame.empty() || ready_event(frame) != nullptr) return frame;
    if (!frame.view().location.on_gpu()) return codec::copy_of(frame.view());
    const std::vector<std::byte> record = packer_.pack_frame(frame);
    return packer_.unpack_frame({record.data(), std::ssize(record)});
  }

  void check_room_for(std::int64_t records) const {
    if (failure_) throw Error(*failure_);
    if (closed_) fail(ErrorCode::invalid_argument, "{} is closed", file_.name());
    if (totals_.records + records > limits::pack_records) {
      fail(ErrorCode::limit_exceeded, "{} would have over {} records; start another file",
           file_.name(), limits::pack_records);
    }
  }

  /// The first record decides whether the stock commands can read the file.
  void start(bool skippable) {
    if (totals_.packed_bytes == 0) put(codec::make_head(options_.metadata, skippable));
  }

  void append(const codec::Header& header, const std::byte* record) {
    start(header.magic == codec::skippable_magic);
    entries_.emplace_back(totals_.packed_bytes, codec::kind_of(header));
    put({record, static_cast<std::size_t>(header.packed_bytes)});
    ++totals_.records;
    totals_.unpacked_bytes += header.unpacked_bytes;
    if (const auto frame = codec::info_of(header).frame) {
      last_frame_ = *frame;
      next_index_ = header.index < INT64_MAX ? header.index + 1 : 0;
    }
  }

  void put(std::span<const std::byte> bytes) {
    on_disk([&] { file_.write(bytes); });
    totals_.packed_bytes += std::ssize(bytes);
  }

  void on_disk(const std::function<void()>& work) try {
    const Deadline began = Clock::now();
    work();
    totals_.disk_ms += milliseconds(Clock::now() - began);
  } catch (const Error& error) {
    failure_ = error;
    throw;
  }

  Packer packer_;
  PackWriterOptions options_;
  os::File file_;
  std::vector<codec::Entry> entries_;
  codec::Room records_;
  Chain chain_;
  FrameView last_frame_;
  std::int64_t next_index_ = 0;
  PackTotals totals_;
  std::optional<Error> failure_;
  bool closed_ = false;
};

PackWriter::PackWriter(const Packer& packer, const std::filesystem::path& path,
                       const PackWriterOptions& options)
    : impl_(std::make_unique<Impl>(packer, path, options)) {}
PackWriter::PackWriter(PackWriter&&) noexcept = default;
PackWriter& PackWriter::operator=(PackWriter&&) noexcept = default;
PackWriter::~PackWriter() = default;

void PackWriter::write(const Frame& frame, std::optional<double> time,
                       std::optional<std::int64_t> index) {
  impl_->write(frame, time, index);
}

void PackWriter::write(const BytesView& bytes) { impl_->write({PackItem{.bytes = bytes}}); }
void PackWriter::write(std::span<const PackItem> items) {
  impl_->write({items.begin(), items.end()});
}
void PackWriter::write_record(const BytesView& record) { impl_->write_record(record); }
void PackWriter::close() { impl_->close(); }
PackTotals PackWriter::totals() const { return impl_->totals(); }

}  // namespace framewell
