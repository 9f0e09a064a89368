#include <fmt/core.h>

#include "fuzz/seeds.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    fmt::print(stderr, "Usage: write_seeds FOLDER\n");
    return 2;
  }
  fmt::print("Wrote {} seeds\n", framewell::fuzz::write_seeds(arguments[1]).size());
}
