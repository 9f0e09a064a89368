#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace framewell::heads {

/// The names in a UTF-8 file, one a line, without blank lines or the space around a name. Throws
/// ErrorCode::invalid_argument for a file that is unreadable, empty or in another encoding.
std::vector<std::string> read_labels(const std::filesystem::path& path);

/// A UTF-8 file without its byte order mark. `kind` is what a message calls it.
std::string read_text(const std::filesystem::path& path, std::string_view kind, std::int64_t limit);
std::string read_labels_text(const std::filesystem::path& path);

/// A recogniser's entries, one a line. Spaces and blank lines are entries too, but for blank lines
/// at the end.
std::vector<std::string> split_dictionary(std::string_view text);

/// One for each class: the entries may lack the blank before them, a space after them, or both.
/// Nothing for any other count. Throws where an empty line leaves it open what they lack.
std::optional<std::vector<std::string>> complete_dictionary(std::vector<std::string> entries,
                                                            int classes);

}  // namespace framewell::heads
