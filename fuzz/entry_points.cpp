#include <algorithm>
#include <cstdint>

#include "fuzz/exercise.hpp"
#include "fuzz/mutate.hpp"

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  framewell::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  // libFuzzer's own changes reach the parser, and learn names from the comparisons that they see.
  if (seed % 8 == 0) return LLVMFuzzerMutate(data, size, room);
  const auto changed = framewell::fuzz::mutate({reinterpret_cast<const char*>(data), size}, seed);
  if (!changed || changed->size() > room) return LLVMFuzzerMutate(data, size, room);
  std::ranges::copy(*changed, data);
  return changed->size();
}
}
