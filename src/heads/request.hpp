#pragma once

#include <cstdint>
#include <span>

#include <framewell/result.hpp>

#include "heads/head_spec.hpp"

namespace framewell::heads {

/// The most detections, classes, characters or embedding values that the request can yield.
int result_capacity(const HeadSpec& head, const RequestOptions& options);

/// Checks the request, and writes the filter_words(head.classes) words of its ClassFilter.
void write_filter(const HeadSpec& head, const RequestOptions& options,
                  std::span<std::uint32_t> words);

}  // namespace framewell::heads
