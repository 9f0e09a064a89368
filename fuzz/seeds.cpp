#include "fuzz/seeds.hpp"

#include "graph/cases.hpp"
#include "graph/random_network.hpp"

namespace framewell::fuzz {

std::vector<std::filesystem::path> write_seeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::vector<std::filesystem::path> paths;
  for (const test::Case& each : test::operator_cases()) {
    paths.push_back(each.model().save(folder / each.name));
  }
  // Weights only slow the fuzzer down.
  constexpr std::uintmax_t largest = 24 << 10;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const auto path = test::random_network(seed).save(folder / ("random_" + std::to_string(seed)));
    if (std::filesystem::file_size(path) <= largest) {
      paths.push_back(path);
    } else {
      std::filesystem::remove(path);
    }
  }
  return paths;
}

}  // namespace framewell::fuzz
