#pragma once

#include <filesystem>
#include <string>

/// What a file's name says of it.
namespace framewell::cli {

std::string lower_case(std::string text);
/// In lower case and with no dot.
std::string suffix_of(const std::filesystem::path& path);

bool named_as_raw(const std::filesystem::path& path);
bool named_as_video(const std::filesystem::path& path);
bool named_as_picture(const std::filesystem::path& path);

}  // namespace framewell::cli
