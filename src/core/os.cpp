#include "core/os.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>

#include "core/fail.hpp"

namespace framewell::os {
namespace {

std::filesystem::path own_folder() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&own_folder), &info);
  // For a program, the loader reports the name that it was started by, which may be no path.
  Dl_info program{};
  dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program);
  const char* path = info.dli_fbase == program.dli_fbase ? "/proc/self/exe" : info.dli_fname;
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored).parent_path();
}

}  // namespace

void* open_library(const std::string& library, ErrorCode code) {
  const std::filesystem::path own = own_folder();
  const bool from_module = own.string().ends_with("/lib/framewell");
  std::filesystem::path path = (from_module ? own : own.parent_path() / "lib/framewell") / library;
  std::error_code ignored;
  if (path.is_relative() || !std::filesystem::exists(path, ignored)) path = library;
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail(code, "{}", dlerror());
  return handle;
}

void* find_symbol(void* library, const char* symbol) noexcept { return dlsym(library, symbol); }

void* load_symbol(const std::string& library, const char* symbol, ErrorCode code) {
  void* address = find_symbol(open_library(library, code), symbol);
  if (address == nullptr) fail(code, "{}", dlerror());
  return address;
}

bool has_library(std::string prefix) {
  const auto matches = [](dl_phdr_info* library, std::size_t /*size*/, void* wanted) -> int {
    const std::string_view path = library->dlpi_name;
    return path.substr(path.rfind('/') + 1).starts_with(*static_cast<std::string*>(wanted));
  };
  return dl_iterate_phdr(matches, &prefix) != 0;
}

std::string read_file(const std::filesystem::path& path, std::int64_t limit, ErrorCode code) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail(code, "cannot read {}: {}", path.string(), error.message());
  if (size > static_cast<std::uintmax_t>(limit)) {
    fail(ErrorCode::limit_exceeded, "{} has {} bytes, and the limit is {}", path.string(), size,
         limit);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    fail(code, "cannot read {}: {}", path.string(), std::generic_category().message(errno));
  }
  return bytes;
}

void replace_file(const std::filesystem::path& path, const std::string& bytes) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  const std::string draft = fmt::format("{}.{:x}", path.string(), std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  if (!error && !file) error.assign(errno, std::generic_category());
  if (!error) std::filesystem::rename(draft, path, error);
  if (!error) return;
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  fail(ErrorCode::io, "cannot write in {}: {}", path.parent_path().string(), error.message());
}

std::filesystem::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "framewell"}, std::pair{"HOME", ".cache/framewell"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return std::filesystem::path(base) / below;
  }
  return {};
}

void default_variable(const char* name, const char* value) { setenv(name, value, 0); }

void name_thread(const std::string& name) {
  pthread_setname_np(pthread_self(), name.substr(0, 15).c_str());
}

void pin_thread(const std::vector<int>& cpus) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t chosen{};
  for (const int cpu : cpus) {
    if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &chosen);
  }
  if (CPU_COUNT(&chosen) > 0) sched_setaffinity(0, sizeof chosen, &chosen);
}

int core_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace framewell::os
