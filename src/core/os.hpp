#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <framewell/error.hpp>

/// Every call that is particular to the operating system.
namespace framewell::os {

/// Opens a shared library from ../lib/framewell, as seen from Framewell's own binary, or else by
/// the loader's search. The library stays loaded, since the threads and exit handlers of CUDA and
/// ONNX Runtime outlive any owner. Throws `code` with the loader's reason.
void* open_library(const std::string& library, ErrorCode code);
/// Null if the library lacks it.
void* find_symbol(void* library, const char* symbol) noexcept;
/// Both in one, for a symbol that must be there.
void* load_symbol(const std::string& library, const char* symbol, ErrorCode code);

/// Whether the process has loaded a library whose file's name begins so.
bool has_library(std::string prefix);

/// Throws `code` with the reason, and ErrorCode::limit_exceeded before reading past `limit`.
std::string read_file(const std::filesystem::path& path, std::int64_t limit, ErrorCode code);

/// Others see the old file or the new one, never a part. Makes its folder. Throws ErrorCode::io.
void replace_file(const std::filesystem::path& path, const std::string& bytes);

/// Framewell's folder among the user's caches. Empty where the user has no home.
std::filesystem::path cache_folder();

/// Sets an environment variable, unless the user has.
void default_variable(const char* name, const char* value);

/// Shown by debuggers and `top`, cut to 15 characters.
void name_thread(const std::string& name);

/// Keeps the calling thread to those of `cpus` that it may run on. If there are none, does nothing.
void pin_thread(const std::vector<int>& cpus);

/// The cores that this process may run on.
int core_count();

}  // namespace framewell::os
