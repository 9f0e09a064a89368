#include "pipeline/replay/clip_files.hpp"

#include <array>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <utility>

#include <framewell/runtime.hpp>

#include "core/fail.hpp"
#include "video/url.hpp"

namespace framewell::replay {
namespace {

namespace fs = std::filesystem;

/// Two of them, a time and some numbers fit the usual 255.
constexpr std::size_t most_name_bytes = 80;

std::string utc_text(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &parts));
  return text.data();
}

/// Makes an empty file that was not there, even while other programs do the same.
fs::path claim_file(const fs::path& folder, const std::string& stem) {
  std::error_code error;
  fs::create_directories(folder, error);
  for (int copy = 1; !error; ++copy) {
    fs::path path = folder / (copy == 1 ? stem + ".fwp" : fmt::format("{}-{}.fwp", stem, copy));
    if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
      std::fclose(file);
      return path;
    }
    if (errno != EEXIST) error.assign(errno, std::generic_category());
  }
  fail(ErrorCode::io, "cannot make a file in {}: {}", folder.string(), error.message());
}

}  // namespace

std::string file_name_of(std::string_view text) {
  std::string shown = video::url_name(text);
  if (const std::size_t scheme = shown.find("://"); scheme != std::string::npos) {
    // A query may hold a token.
    shown = shown.substr(scheme + 3, shown.find_first_of("?#", scheme) - scheme - 3);
    shown.erase(0, shown.rfind('@') + 1);
  }
  std::string name;
  for (const char letter : shown) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= 0x80 || std::isalnum(code) != 0) {
      name += letter;
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  // Paths and URLs differ at their ends.
  name.erase(0, name.size() - std::min(name.size(), most_name_bytes));
  while (!name.empty() && (name[0] == '-' || (name[0] & 0xC0) == 0x80)) name.erase(0, 1);
  if (name.ends_with('-')) name.pop_back();
  return name;
}

bool leaves_room(const fs::space_info& disk, std::uintmax_t bytes) {
  const std::uintmax_t spare = std::min<std::uintmax_t>(disk.capacity / 100, 64 << 20);
  return disk.capacity == 0 || disk.available >= spare + bytes;
}

ClipFiles::ClipFiles(const Runtime& runtime, Clip clip, ClipOptions options, double frame_rate,
                     std::function<void(const Clip&)> tell)
    : runtime_(runtime),
      clip_(std::move(clip)),
      options_(std::move(options)),
      frame_rate_(frame_rate),
      tell_(std::move(tell)) {}

bool ClipFiles::write(const Record& record, std::span<const std::byte> bytes) {
  try {
    if (writer_ && record.key && record.at - part_at_ + time_slack >= in_seconds(options_.split)) {
      close_part(true);
    }
    if (!writer_) {
      part_at_ = record.at;
      clip_.start = clip_.end = record.time;
      open_part();
    }
    // Where this fails, it reports no end of room, and the write has the last word.
    if (std::error_code ignored; !leaves_room(fs::space(clip_.path, ignored), bytes.size())) {
      fail(ErrorCode::io, "cannot write to {}: its disk is full, or nearly", clip_.path.string());
    }
    writer_.value().write_record({bytes.data(), std::ssize(bytes)});
    clip_.end = record.time;
    ++clip_.frames;
    return true;
  } catch (...) {
    lose(current_error());
    return false;
  }
}

void ClipFiles::finish(std::optional<Error> cause) {
  try {
    if (!writer_) throw Error(cause.value());
    clip_.error = std::move(cause);
    close_part(false);
  } catch (...) {
    lose(current_error());
  }
}

void ClipFiles::open_part() {
  std::string stem;
  for (const std::string& words : {file_name_of(clip_.source), file_name_of(clip_.name)}) {
    if (!words.empty()) stem += words + '_';
  }
  stem += fmt::format("{}_{}", utc_text(asked_), clip_.id);
  if (clip_.part > 1) stem += fmt::format("_part{:03}", clip_.part);
  clip_.path = claim_file(options_.folder, stem);
  PackMetadata metadata{.frame_rate = frame_rate_, .source = video::url_name(clip_.source)};
  metadata.tags = {{"clip", video::url_name(clip_.name)}, {"asked", utc_text(asked_)}};
  writer_.emplace(Packer(runtime_, {.name = "replay", .gpu = Location::host, .threads = 1}),
                  clip_.path, PackWriterOptions{.metadata = std::move(metadata)});
}

void ClipFiles::close_part(bool continues) {
  writer_.value().close();
  clip_.bytes = writer_.value().totals().packed_bytes;
  clip_.continues = continues;
  writer_.reset();
  tell_(clip_);
  clip_ = {.source = clip_.source, .name = clip_.name, .id = clip_.id, .part = clip_.part + 1};
}

void ClipFiles::lose(const Error& cause) {
  writer_.reset();
  std::error_code ignored;
  fs::remove(std::exchange(clip_.path, {}), ignored);
  clip_.error = cause;
  clip_.frames = 0;
  tell_(clip_);
}

}  // namespace framewell::replay
