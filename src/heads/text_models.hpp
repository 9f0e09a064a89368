#pragma once

#include "heads/head.hpp"

namespace framewell::heads {

/// `db` or `ctc`, by PaddleOCR's names or a dictionary in the metadata. Axes may be open.
std::optional<Head> recognise_text(const TensorInfo& input, const std::vector<TensorInfo>& outputs,
                                   const Metadata& metadata);

/// From the labels file, or else the metadata; one entry for each class.
std::vector<std::string> choose_dictionary(const HeadSpec& head, const Metadata& metadata,
                                           const ModelOptions& options);

}  // namespace framewell::heads
