#include <algorithm>

#include <framewell/limits.hpp>

#include "cli/io/text.hpp"
#include "cli/pack/pixels.hpp"
#include "cli/pack/supply.hpp"

namespace framewell::cli {
namespace {

class FileSupply : public Supply {
 public:
  explicit FileSupply(std::unique_ptr<Input> input) : input_(std::move(input)) {
    metadata.source = input_->name();
  }

  std::optional<double> progress() const override {
    if (input_->size().value_or(0) == 0) return std::nullopt;
    return static_cast<double>(input_->consumed()) / static_cast<double>(*input_->size());
  }
  double disk_ms() const override { return input_->disk_ms(); }

 protected:
  /// Returns how many of its bytes there were. It is added only if that is all.
  std::int64_t read_frame(Batch& batch, const FrameView& picture) {
    const std::int64_t count = input_->read(batch.claim(unpacked_bytes(picture)));
    if (count < unpacked_bytes(picture)) return count;
    const double rate = metadata.frame_rate > 0 ? metadata.frame_rate : 25;
    batch.add_frame(picture, frames_, static_cast<double>(frames_) / rate);
    ++frames_;
    return count;
  }

  std::unique_ptr<Input> input_;
  std::int64_t frames_ = 0;
};

class ByteSupply final : public FileSupply {
 public:
  explicit ByteSupply(std::unique_ptr<Input> input) : FileSupply(std::move(input)) {
    has_frames = false;
  }

  bool add_to(Batch& batch) override {
    const std::int64_t count = input_->read(batch.claim(limits::pack_chunk_bytes));
    if (count > 0) batch.add_bytes(count);
    return count > 0;
  }
};

class RawSupply final : public FileSupply {
 public:
  RawSupply(std::unique_ptr<Input> input, const FrameView& picture, double frame_rate)
      : FileSupply(std::move(input)), picture_(picture) {
    metadata.frame_rate = frame_rate;
    check_length(input_->size().value_or(0));
  }

  bool add_to(Batch& batch) override {
    const std::int64_t count = read_frame(batch, picture_);
    check_length(input_->consumed());
    return count > 0;
  }

 private:
  void check_length(std::int64_t length) const {
    const std::int64_t frame = unpacked_bytes(picture_);
    if (length % frame == 0) return;
    refuse(
        "{} has {} bytes, and a frame of {} has {}: that is {} and {} over; check --size and "
        "--format",
        input_->name(), length, picture_text(picture_), frame, counted(length / frame, "frame"),
        counted(length % frame, "byte"));
  }

  FrameView picture_;
};

class Y4mSupply final : public FileSupply {
 public:
  Y4mSupply(std::unique_ptr<Input> input, const Y4mHeader& header, bool all_lines)
      : FileSupply(std::move(input)), header_(header), all_lines_(all_lines) {
    metadata.frame_rate = header_.frame_rate;
    metadata.tags[y4m_tag] = input_->read_line(longest_y4m_line);
  }

  bool add_to(Batch& batch) override {
    if (all_lines_ && frames_ == 0) add_line(batch, metadata.tags[y4m_tag]);
    const std::string line = input_->read_line(longest_y4m_line);
    if (line.empty()) return false;
    if (!line.starts_with("FRAME") || !line.ends_with('\n')) {
      refuse("{}: after {}, byte {} does not start a whole FRAME line; {}", input_->name(),
             counted(frames_, "frame"), input_->consumed() - std::ssize(line), remedy());
    }
    if (all_lines_ || line != y4m_frame_line) add_line(batch, line);
    const std::int64_t count = read_frame(batch, header_.picture);
    if (count < unpacked_bytes(header_.picture)) {
      refuse("{} is cut off after {}: the next has {} of its {} bytes; {}", input_->name(),
             counted(frames_, "frame"), count, unpacked_bytes(header_.picture), remedy());
    }
    return true;
  }

 private:
  static void add_line(Batch& batch, const std::string& line) {
    std::ranges::copy(std::as_bytes(std::span(line)), batch.claim(std::ssize(line)).begin());
    batch.add_bytes(std::ssize(line));
  }

  std::string remedy() const {
    return fmt::format("{}`--codec zstd --bytes` packs the file as it is",
                       frames_ > 0 ? fmt::format("`--frames {}` packs those, and ", frames_) : "");
  }

  Y4mHeader header_;
  bool all_lines_;
};

}  // namespace

std::unique_ptr<Supply> byte_supply(std::unique_ptr<Input> input) {
  return std::make_unique<ByteSupply>(std::move(input));
}

std::unique_ptr<Supply> raw_supply(std::unique_ptr<Input> input, const FrameView& picture,
                                   double frame_rate) {
  return std::make_unique<RawSupply>(std::move(input), picture, frame_rate);
}

std::unique_ptr<Supply> y4m_supply(std::unique_ptr<Input> input, const Y4mHeader& header,
                                   bool all_lines) {
  return std::make_unique<Y4mSupply>(std::move(input), header, all_lines);
}

}  // namespace framewell::cli
