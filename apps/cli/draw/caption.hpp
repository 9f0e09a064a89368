#pragma once

#include <string>

#include <framewell/pipeline.hpp>

/// What is written on a picture, in the font's characters.
namespace framewell::cli {

/// A name that the font cannot spell gives way to the class's number.
std::string class_caption(const Result& result, int class_id, float score);
/// With one mark for each character that the font lacks.
std::string text_caption(std::string utf8);
/// Of a stage's box or line of text: its class, its track, and the best of each later stage.
std::string finding_caption(const StageResult& stage, std::size_t index);

}  // namespace framewell::cli
