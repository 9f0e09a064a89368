#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <framewell/runtime.hpp>

#include "cli/io/file_names.hpp"
#include "cli/run/plan.hpp"

namespace framewell::cli {

/// For each source, a name of its own under which no file of `kept` would be written over.
std::vector<std::string> output_names(const Plan& plan, const RunOptions& options,
                                      const FileSet& kept);

/// Writes one source's files for --annotate and --save-input.
class FrameFiles {
 public:
  FrameFiles(const RunOptions& options, const FileSet& kept, std::string name, SourceInfo source);

  void annotate(const Runtime& runtime, const FrameResult& frame);
  void save_input(const Engine& engine, const SourceFrame& picture, const Correction& correction);
  void close();

 private:
  /// A folder's images keep their names from one lap of a loop to the next.
  struct ImageNames {
    UniqueNames unique;
    std::map<std::string, std::string> of_file;
  };

  std::filesystem::path path_for(const std::filesystem::path& folder, ImageNames& names,
                                 const SourceFrame& picture, const std::string& extension) const;

  const RunOptions& options_;
  const FileSet& kept_;
  std::string name_;
  SourceInfo source_;
  ImageNames annotated_names_;
  ImageNames input_names_;
  std::optional<VideoWriter> video_;
};

}  // namespace framewell::cli
