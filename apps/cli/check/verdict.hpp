#pragma once

#include <string>

#include <framewell/check.hpp>

#include "cli/io/text.hpp"
#include "text/json.hpp"

namespace framewell::cli {

/// What was checked.
struct Subject {
  std::string model;
  std::string input;  ///< In words.
  Precision precision = Precision::float16;
  int batch = 1;
};

std::string verdict_text(const Subject& subject, const CheckReport& report);
Json verdict_json(const Subject& subject, const CheckReport& report);

}  // namespace framewell::cli
