#include <csignal>
#include <exception>
#include <random>

#include <fmt/format.h>

#include "load.hpp"

std::vector<std::uint8_t> request_pixels() {
  std::minstd_rand random(1);
  std::vector<std::uint8_t> pixels;
  for (int frame = 0; frame < request_frames; ++frame) {
    for (int at = 0; at < frame_bytes; ++at)
      pixels.push_back(24 * frame + random() % (80 - 8 * frame));
  }
  return pixels;
}

std::string scores_json(const SeenScores& scores) {
  std::vector<std::string> lists;
  for (const std::set<float>& seen : scores)
    lists.push_back(fmt::format("[{}]", fmt::join(seen, ",")));
  return fmt::format("[{}]", fmt::join(lists, ","));
}

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::signal(SIGPIPE, SIG_IGN);
  if (words.size() == 4 && words[0] == "direct") {
    fmt::print("{}\n", run_in_process(words[1], words[2], std::stod(words[3])));
  } else if (words.size() == 5 && words[0] == "client") {
    fmt::print("{}\n",
               run_client(std::stoi(words[1]), words[2], std::stoi(words[3]), std::stod(words[4])));
  } else {
    fmt::print(stderr,
               "Usage: bench_server direct MODEL.onnx DEVICE SECONDS\n"
               "       bench_server client PORT MODEL CONNECTIONS SECONDS\n");
    return 2;
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
