#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace framewell {

/// Ends a message about a word that is not `valid`: "did you mean 'x'?" if one is close, and else
/// a list that begins with the nearest.
std::string advice_for(std::string_view word, const std::vector<std::string>& valid);

}  // namespace framewell
