#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "cli/io/output.hpp"
#include "cli/run/frame_files.hpp"
#include "cli/run/input_gate.hpp"
#include "cli/run/scoreboard.hpp"

namespace framewell::cli {

/// Turns a pipeline's results into lines and files. It must outlive the pipeline.
class Recorder {
 public:
  /// Refuses an output that would replace an input, and writes nothing yet.
  Recorder(const Plan& plan, const RunOptions& options, Runtime runtime, Scoreboard& board,
           Console& console);

  PipelineCallbacks callbacks();
  /// Call it before a source is added.
  void open(const Pipeline& pipeline);
  void close() { output_->close(); }

 private:
  struct Channel {
    std::string label;
    std::string file_name;
    std::optional<FrameFiles> files;
  };

  void record(std::size_t source, const FrameResult& frame);
  void report_failures(std::size_t source, const std::vector<StageResult>& stages);
  bool write(std::string_view line);

  const Plan& plan_;
  const RunOptions& options_;
  Runtime runtime_;
  Scoreboard& board_;
  Console& console_;
  FileSet kept_;
  InputGate gate_;
  std::map<std::string, std::size_t> places_;
  std::vector<Channel> sources_;
  std::optional<Engine> engine_;  ///< For --save-input.
  std::mutex output_mutex_;
  std::optional<Output> output_;
  bool on_terminal_ = false;
};

}  // namespace framewell::cli
