#pragma once

#include <string>
#include <vector>

#include <framewell/model.hpp>
#include <framewell/result.hpp>
#include <framewell/video.hpp>

#include "cli/io/json.hpp"

namespace framewell::cli {

/// Turns a model's results into JSON lines.
class ResultLines {
 public:
  ResultLines(Head head, const std::vector<std::string>& labels);

  std::string line(const Json& source, const SourceFrame& picture, const Result& result) const;

 private:
  Json scored_class(int class_id, const Json& score) const;

  Head head_;
  std::vector<Json> labels_;
};

}  // namespace framewell::cli
