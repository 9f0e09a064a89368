#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <framewell/log.hpp>
#include <framewell/model.hpp>
#include <framewell/pipeline.hpp>

namespace framewell::cli {

struct Size {
  int width = 0;
  int height = 0;
};

/// What every command takes.
struct CommonOptions {
  std::filesystem::path model_path;
  ModelOptions model;
  std::string device = "auto";
  bool pin_threads = true;
  LogLevel log_level = LogLevel::warning;
  bool json = false;
  /// What remembered() flags got, in order: to lay over a pipeline file, or to refuse if idle.
  std::vector<std::pair<std::string, std::string>> given;

  bool quiet() const { return log_level == LogLevel::error; }
};

struct RunOptions : CommonOptions {
  std::vector<std::string> sources;  ///< Without a model, the first is a pipeline file.
  RuntimeOptions runtime;
  SourceSpec source;
  StageSpec stage;
  std::vector<std::string> classes;  ///< As typed: lists of names and numbers.
  ClipRule rule;
  std::vector<std::string> clip_classes;  ///< As typed.
  std::optional<double> health_seconds;
  std::filesystem::path out;
  std::filesystem::path annotate;
  std::filesystem::path save_input;
};

struct InferOptions : CommonOptions {
  std::vector<std::string> inputs;  ///< As typed: NAME=FILE or FILE.
  std::optional<int> max_batch;
  std::filesystem::path out;
};

struct InspectOptions : CommonOptions {};

struct CheckCommandOptions : CommonOptions {
  std::string image;
  std::vector<std::string> inputs;  ///< As in InferOptions.
  int batch = 1;
  std::optional<double> tolerance;
};

struct BenchOptions : CommonOptions {
  int batch = 1;
  bool layers = false;
  std::optional<Size> frames;
  std::optional<int> iterations;
  RequestOptions request;
};

}  // namespace framewell::cli
