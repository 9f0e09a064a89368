#include <sys/mman.h>

#include <cstdint>

#include <framewell/runtime.hpp>

#include "codec/packer/packer_impl.hpp"
#include "core/os_file.hpp"
#include "fuzz/packed/exercise.hpp"
#include "fuzz/packed/repair.hpp"
#include "fuzz/packed/small_file.hpp"

namespace framewell {

// These two stand in for the engine's, so that the fuzzer is built from the codec alone.
Runtime::Runtime(const RuntimeOptions& /*options*/) {}

Packer::Packer(const Runtime& /*runtime*/, const PackerOptions& options) {
  const auto host = make_host_device(std::make_shared<Ledger>());
  impl_ = std::make_shared<Impl>(host, host, codec::Kit{}, options);
}

namespace {

const Packer& the_packer() {
  static const Packer packer(Runtime{}, {.threads = 1});
  return packer;
}

const std::string& file_in_memory() {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  return path;
}

}  // namespace
}  // namespace framewell

using namespace framewell;

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  os::File(file_in_memory(), os::File::Mode::write).write(std::as_bytes(std::span(data, size)));
  fuzz::exercise_packed(the_packer(), file_in_memory());
  return 0;
}

/// The repair is here, and not above, so that a finding is a file that `framewell unpack` takes.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  if (seed % 61 == 0) {
    fuzz::write_small_file(the_packer(), file_in_memory(), seed);
    return os::File(file_in_memory(), os::File::Mode::read)
        .read_some(std::as_writable_bytes(std::span(data, room)));
  }
  // A change of length moves all that follows off its place, so most must keep it.
  if (seed % 4 != 0) room = std::clamp<std::size_t>(size, 1, room);
  size = LLVMFuzzerMutate(data, size, room);
  if (seed % 15 != 0) fuzz::repair_checksums(std::as_writable_bytes(std::span(data, size)));
  return size;
}
}
