#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace framewell::heads {

/// The names in a UTF-8 file, one a line, without blank lines or the space around a name. Throws
/// ErrorCode::invalid_argument for a file that is unreadable, empty or in another encoding.
std::vector<std::string> read_labels(const std::filesystem::path& path);

}  // namespace framewell::heads
