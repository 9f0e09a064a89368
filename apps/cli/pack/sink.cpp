#include "cli/pack/sink.hpp"

#include <utility>

#include "cli/pack/names.hpp"
#include "cli/pack/pixels.hpp"
#include "cli/pack/y4m.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A program may have copied the metadata to a file of other frames.
bool describes(std::string_view y4m_line, const FrameView& picture) try {
  return same_picture(parse_y4m_header(y4m_line).picture, picture);
} catch (const Error&) {
  return false;
}

}  // namespace

FrameForm form_for(const UnpackCommandOptions& options, const PackReader& reader) {
  const bool was_y4m = reader.metadata().tags.contains(y4m_tag);
  if (reader.frame_count() == 0 && !was_y4m) return FrameForm::raw;
  if (options.form) return *options.form;
  const std::string suffix = suffix_of(options.out);
  if (suffix == "y4m") return FrameForm::y4m;
  if (named_as_video(options.out) || named_as_picture(options.out)) {
    refuse("frames come back raw or as Y4M, and not as .{}; name OUT .y4m or .yuv, or add --as",
           suffix);
  }
  const bool named_as_before = suffix == suffix_of(reader.metadata().source);
  return was_y4m && (named_as_before || !named_as_raw(options.out)) ? FrameForm::y4m
                                                                    : FrameForm::raw;
}

Sink::Sink(const std::filesystem::path& path, FrameForm form, const PackMetadata& metadata)
    : output_(path), form_(form), frame_rate_(metadata.frame_rate) {
  const auto tag = metadata.tags.find(y4m_tag);
  was_y4m_ = tag != metadata.tags.end();
  if (was_y4m_ && form == FrameForm::y4m) first_line_ = tag->second;
}

void Sink::write(std::span<const std::byte> bytes) { put(as_text(bytes)); }

void Sink::write(const RecordContents& record) {
  const std::string_view bytes = as_text(record.bytes);
  if (record.info.frame && form_ == FrameForm::y4m) {
    write_y4m(*record.info.frame, bytes);
  } else if (record.info.frame || (!was_y4m_ && form_ == FrameForm::raw)) {
    put(bytes);
  } else if (was_y4m_ && bytes.starts_with("FRAME")) {
    frame_line_ = bytes;
  } else if (!was_y4m_ || !bytes.starts_with(y4m_magic)) {
    left_out_ += std::ssize(bytes);
  }
}

void Sink::write_y4m(const FrameView& picture, std::string_view bytes) {
  if (!picture_ && !describes(first_line_, picture)) {
    first_line_ = y4m_header_for(picture, frame_rate_);
  }
  if (!same_picture(picture, picture_.value_or(picture))) {
    refuse("the frames change from {} to {}, which Y4M cannot hold; write them with --as raw",
           picture_text(*picture_), picture_text(picture));
  }
  picture_ = picture;
  put(std::exchange(first_line_, {}));
  put(frame_line_.empty() ? std::string(y4m_frame_line) : std::exchange(frame_line_, {}));
  put(y4m_planes(picture, bytes, planes_));
}

void Sink::close() {
  put(first_line_);
  const Stopwatch watch;
  output_.sync();
  output_.close();
  disk_ms_ += watch.milliseconds();
}

void Sink::put(std::string_view bytes) {
  const Stopwatch watch;
  wanted_ = wanted_ && output_.write(bytes);
  disk_ms_ += watch.milliseconds();
}

}  // namespace framewell::cli
