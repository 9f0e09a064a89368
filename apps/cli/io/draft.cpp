#include "cli/io/draft.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace framewell::cli {
namespace {

// A signal handler can reach nothing but static storage. A variant has up to three files.
std::array<std::atomic<const char*>, 3> open_drafts;
std::atomic<bool> removing_drafts;

void remove_drafts_and_end(int number) {
  removing_drafts = true;
  for (const std::atomic<const char*>& draft : open_drafts) {
    if (const char* const name = draft) unlink(name);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Draft::Draft(std::filesystem::path path) : path_(std::move(path)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler == SIG_DFL) std::signal(number, remove_drafts_and_end);
  }
  while (open_drafts.at(slot_) != nullptr) ++slot_;
  open_drafts[slot_] = path_.c_str();
}

Draft::~Draft() {
  unlink(path_.c_str());
  open_drafts[slot_] = nullptr;
  while (removing_drafts) pause();  // The handler may be reading the name, on another thread.
}

Error Draft::renamed(const Error& error, const std::string& name) const {
  std::string text = error.what();
  if (const auto at = text.find(path_); at != std::string::npos) {
    text.replace(at, path_.native().size(), name);
  }
  return {error.code(), text};
}

}  // namespace framewell::cli
