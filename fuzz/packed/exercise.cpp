#include "fuzz/packed/exercise.hpp"

#include <stdexcept>

#include <framewell/pack_file.hpp>

#include "core/os.hpp"
#include "core/pixel_layout.hpp"

namespace framewell::fuzz {
namespace {

/// Sound data can be far larger than its file, and would only make each run slow.
constexpr std::int64_t most_unpacked = 1 << 17;

using Contents = std::optional<std::vector<std::byte>>;

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void require_refusal(const Error& error) {
  require(error.code() == ErrorCode::damaged_data || error.code() == ErrorCode::unsupported ||
              error.code() == ErrorCode::limit_exceeded,
          error.what());
}

bool is_accepted(const std::function<void()>& call) try {
  call();
  return true;
} catch (const Error& error) {
  require_refusal(error);
  return false;
}

std::vector<std::byte> planes_of(const FrameView& view) {
  std::vector<std::byte> bytes;
  for (int plane = 0; plane < layout_of(view.format).planes; ++plane) {
    const PlaneSize size = plane_size(view, plane);
    const auto* row = static_cast<const std::byte*>(view.planes[plane].data);
    for (int y = 0; y < size.rows; ++y, row += view.planes[plane].pitch) {
      bytes.insert(bytes.end(), row, row + size.row_bytes);
    }
  }
  return bytes;
}

Contents contents_at(PackReader& reader, std::int64_t position) {
  Contents contents;
  is_accepted([&] {
    const Frame frame = reader.info(position).frame ? reader.frame(position).frame : Frame();
    const bool on_host = !frame.empty() && !frame.view().location.on_gpu();
    contents = on_host ? planes_of(frame.view()) : reader.bytes(position);
  });
  return contents;
}

void read_as_file(PackReader reader, Tally& tally) {
  std::int64_t total = 0;
  for (std::int64_t position = 0; position < reader.count(); ++position) {
    is_accepted([&] { total += reader.info(position).unpacked_bytes; });
  }
  if (total > most_unpacked) return;
  tally.refused += reader.damage() ? 1 : 0;
  std::vector<Contents> all;
  while (std::ssize(all) < reader.count()) {
    for (const RecordContents& record : reader.read(std::ssize(all), total / 2)) {
      if (record.error) require_refusal(*record.error);
      ++(record.error ? tally.refused : tally.unpacked);
      all.push_back(record.error ? Contents()
                                 : Contents({record.bytes.begin(), record.bytes.end()}));
    }
  }
  for (std::int64_t position = reader.count(); position-- > 0;) {
    require(contents_at(reader, position) == all[position], "a record differs from its batch's");
  }
}

void read_as_one_record(const Packer& packer, const std::filesystem::path& path) {
  // A copy of just that size, so that a sanitizer sees any reading past it.
  const std::string text = os::read_file(path, INT32_MAX, ErrorCode::io);
  const std::vector<char> bytes(text.begin(), text.end());
  const BytesView record{bytes.data(), std::ssize(bytes)};

  std::vector<std::byte> streamed;
  const bool streams = !is_packed_file(path) && is_accepted([&] {
    unpack_foreign_file(path, [&](std::span<const std::byte> piece) {
      streamed.insert(streamed.end(), piece.begin(), piece.end());
      if (streamed.size() > most_unpacked) throw Error(ErrorCode::limit_exceeded, "enough");
    });
  });
  if (streamed.size() > most_unpacked) return;
  is_accepted([&] {
    const RecordInfo info = packer.describe(record);
    if (info.unpacked_bytes > most_unpacked || info.predicted) return;
    const std::vector<std::byte> whole = packer.unpack_bytes(record);
    require(info.version != 0 || is_packed_file(path) || (streams && whole == streamed),
            "foreign bytes stream otherwise");
  });
}

}  // namespace

Tally exercise_packed(const Packer& packer, const std::filesystem::path& path) {
  Tally tally;
  if (!is_accepted([&] { read_as_file(PackReader(packer, path), tally); })) ++tally.refused;
  read_as_one_record(packer, path);
  return tally;
}

}  // namespace framewell::fuzz
