#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <framewell/error.hpp>

/// Every call that is particular to the operating system.
namespace framewell::os {

/// Opens a shared library from beside Framewell's own binary, from ../lib, or else by the loader's
/// search, and returns one of its symbols. The library stays loaded, since the threads and exit
/// handlers of CUDA and ONNX Runtime outlive any owner. Throws `code` with the loader's reason.
void* load_symbol(const std::string& library, const char* symbol, ErrorCode code);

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

/// The cores that this process may run on.
int core_count();

}  // namespace framewell::os
