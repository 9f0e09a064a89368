// Framewell's side of bench/cameras.py, which says what each measurement is.

#include <iostream>

#include "workload.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string mode = argc >= 6 ? words[1] : "";
  if (mode != "callers" && mode != "live" && mode != "overload" && mode != "soak" &&
      mode != "replay") {
    std::cerr << "Usage: bench_cameras callers|live|replay|overload|soak MODEL CLIP AMOUNT SECONDS "
                 "[KEY=VALUE...]\n"
                 "AMOUNT is threads, cameras, cameras, frames a second or frames, in that order.\n"
                 "The keys are a source's in a pipeline file, for replay.\n";
    return 2;
  }
  try {
    const int amount = std::stoi(words[4]);
    const bench::Seconds time(std::stod(words[5]));
    const bench::Workload work(words[2], words[3]);
    if (mode == "callers") callers(work, amount, time);
    if (mode == "live") live(work, amount, time);
    if (mode == "replay") replay(work, amount, time, {words.begin() + 6, words.end()});
    if (mode == "overload") overload(work, amount, time);
    if (mode == "soak") soak(work, amount);
  } catch (const std::exception& error) {
    std::cerr << "bench_cameras: " << error.what() << '\n';
    return 1;
  }
}
