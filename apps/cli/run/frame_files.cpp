#include "cli/run/frame_files.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "cli/draw/annotate.hpp"
#include "cli/io/npy.hpp"
#include "cli/io/output.hpp"

namespace framewell::cli {
namespace {

namespace fs = std::filesystem;

constexpr double assumed_frame_rate = 25;

// The empty one is a folder's.
constexpr std::array<const char*, 5> extensions{"", ".mp4", ".png", ".jpg", ".npy"};

// A camera goes by its host and path, without its user or query.
std::string stem_of(const std::string& source) {
  if (const auto scheme = source.find("://"); scheme != std::string::npos) {
    std::string name = without_passwords(source).substr(scheme + 3);
    name.erase(0, name.rfind('@') + 1);
    name.erase(std::min(name.find_first_of("?#"), name.size()));
    name.erase(name.find_last_not_of('/') + 1);
    std::replace(name.begin(), name.end(), ':', '_');
    return name;
  }
  std::error_code ignored;
  if (fs::is_directory(source, ignored)) return fs::canonical(source, ignored).filename();
  return fs::path(source).stem();
}

std::string image_extension(const fs::path& original) {
  std::string extension = original.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension == ".jpg" || extension == ".jpeg" ? ".jpg" : ".png";
}

}  // namespace

std::vector<std::string> output_names(const Plan& plan, const RunOptions& options,
                                      const FileSet& kept) {
  const auto forbidden = [&](const std::string& name) {
    for (const fs::path& folder : {options.annotate, options.save_input}) {
      for (const char* extension : extensions) {
        if (!folder.empty() && kept.contains(folder / (name + extension))) return true;
      }
    }
    return false;
  };
  UniqueNames unique;
  std::vector<std::string> names;
  names.reserve(plan.sources.size());
  for (const auto& [spec, label] : plan.sources) {
    const bool is_location =
        label.find("://") != std::string::npos || spec.location.ends_with(label);
    names.push_back(
        unique.claim(safe_name(is_location ? stem_of(spec.location) : label), forbidden));
  }
  return names;
}

FrameFiles::FrameFiles(const RunOptions& options, const FileSet& kept, std::string name,
                       SourceInfo source)
    : options_(options), kept_(kept), name_(std::move(name)), source_(std::move(source)) {}

void FrameFiles::annotate(const Runtime& runtime, const FrameResult& frame) {
  const SourceFrame& picture = frame.picture;
  const Frame drawn = annotated(runtime.to_rgb(picture.frame), frame.stages);
  if (source_.still) {
    const std::string extension =
        image_extension(picture.file.empty() ? source_.name : picture.file);
    write_image(path_for(options_.annotate, annotated_names_, picture, extension), drawn);
    return;
  }
  if (!video_) {
    video_.emplace(options_.annotate / (name_ + ".mp4"),
                   source_.frame_rate > 0 ? source_.frame_rate : assumed_frame_rate);
  }
  video_->write(drawn, picture.time);
}

void FrameFiles::save_input(const Engine& engine, const SourceFrame& picture,
                            const Correction& correction) {
  write_npy(path_for(options_.save_input, input_names_, picture, ".npy"),
            engine.prepare(picture.frame, std::nullopt, correction));
}

void FrameFiles::close() {
  if (video_) video_->close();
}

fs::path FrameFiles::path_for(const fs::path& folder, ImageNames& names, const SourceFrame& picture,
                              const std::string& extension) const {
  if (source_.still && picture.file.empty()) return folder / (name_ + extension);
  const fs::path own_folder = folder / name_;
  make_folder(own_folder);
  const auto forbidden = [&](const std::string& name) {
    return kept_.contains(own_folder / (name + extension));
  };
  if (!source_.still) {
    // A camera's frames never end, so their names are not remembered.
    return own_folder /
           (UniqueNames().claim(fmt::format("{:06}", picture.index), forbidden) + extension);
  }
  std::string& name = names.of_file[picture.file];
  if (name.empty())
    name = names.unique.claim(safe_name(fs::path(picture.file).stem().string()), forbidden);
  return own_folder / (name + extension);
}

}  // namespace framewell::cli
