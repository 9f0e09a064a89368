#include "cli/pack/verifier.hpp"

#include <xxhash.h>

#include "cli/pack/report.hpp"
#include "cli/status.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

std::uint64_t hash_of_contents(std::span<const std::byte> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

[[noreturn]] void fail_verifying(std::string_view reason) {
  fail(ErrorCode::io, "verifying failed, so nothing was written: {}", reason);
}

}  // namespace

void Verifier::note(const Batch& batch) {
  for (const PackItem& item : batch.items()) hashes_.push_back(hash_of_contents(contents_of(item)));
}

void Verifier::check(PackReader reader, std::int64_t room, Console& console) const {
  if (reader.damage()) fail_verifying(reader.damage()->what());
  if (reader.count() != std::ssize(hashes_)) fail_verifying("the number of records differs");
  const Stopwatch watch;
  for (std::int64_t position = 0; position < reader.count();) {
    for (const RecordContents& record : reader.read(position, room)) {
      if (record.error) fail_verifying(record.error->what());
      if (hash_of_contents(record.bytes) != hashes_[position]) {
        fail_verifying(fmt::format("record {} differs from the input", position));
      }
      ++position;
    }
    show_progress(console, "Verifying", ratio_of(position, reader.count()),
                  reader.totals().unpacked_bytes, watch.seconds());
  }
}

}  // namespace framewell::cli
