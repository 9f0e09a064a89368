#include "cli/monitor/family.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

namespace framewell::cli {
namespace {

/// Empty if the process has ended.
std::string proc_text(std::int64_t id, const char* file) {
  std::string text;
  std::getline(std::ifstream("/proc/" + std::to_string(id) + '/' + file), text, '\0');
  return text;
}

std::optional<std::int64_t> number_after(const std::string& text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  return std::strtoll(&text[at + label.size()], nullptr, 10);
}

std::multimap<std::int64_t, std::int64_t> children_by_parent() {
  std::multimap<std::int64_t, std::int64_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::int64_t id = std::strtoll(entry->path().filename().c_str(), nullptr, 10);
    const std::string line = id > 0 ? proc_text(id, "stat") : "";
    // The state and the parent follow the name, which may hold brackets itself.
    const std::size_t parent = line.rfind(')') + std::string_view(") S ").size();
    if (parent < line.size()) children.emplace(std::strtoll(&line[parent], nullptr, 10), id);
  }
  return children;
}

/// Its proportional share where Linux gives that, as forked workers share most of their pages.
std::int64_t resident_bytes(std::int64_t id) {
  const std::string shares = proc_text(id, "smaps_rollup");
  auto kibibytes = number_after(shares, "\nPss:");
  if (!kibibytes) kibibytes = number_after(proc_text(id, "status"), "\nVmRSS:");
  return kibibytes.value_or(0) * 1024;
}

}  // namespace

Family::Family(const std::vector<std::string>& command, const sigset_t& blocked) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const auto& [parent, child] : children_by_parent()) {
    if (parent == getpid()) inherited_.insert(child);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  // This program ignores these two, which the command must not inherit.
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  int cause = posix_spawnp(&head_, words[0], nullptr, &attributes, words.data(), environ);
  if (cause == ENOEXEC) {
    // A script with no "#!" line, which a shell would run.
    for (const char* word : {R"(exec "$0" "$@")", "-c", "/bin/sh"}) {
      words.insert(words.begin(), const_cast<char*>(word));
    }
    cause = posix_spawn(&head_, words[0], nullptr, &attributes, words.data(), environ);
  }
  posix_spawnattr_destroy(&attributes);
  if (cause != 0) throw std::system_error(cause, std::generic_category());
}

Family::Census Family::census() const {
  const auto children = children_by_parent();
  Census census;
  for (std::vector<std::int64_t> parents{getpid()}; !parents.empty();) {
    auto [child, end] = children.equal_range(parents.back());
    parents.pop_back();
    for (; child != end; ++child) {
      if (inherited_.contains(child->second) || !census.ids.insert(child->second).second) continue;
      parents.push_back(child->second);
      census.host_bytes += resident_bytes(child->second);
    }
  }
  return census;
}

void Family::signal(int number) const { kill(head_, number); }

std::optional<Family::Ending> Family::reap() {
  std::optional<Ending> ending;
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    inherited_.erase(ended);
    if (ended != head_) continue;
    ending = WIFEXITED(status) ? Ending{WEXITSTATUS(status)}
                               : Ending{128 + WTERMSIG(status), WTERMSIG(status)};
  }
  return ending;
}

}  // namespace framewell::cli
