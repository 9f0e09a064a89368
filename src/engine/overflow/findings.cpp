#include "engine/overflow/findings.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "core/os.hpp"

namespace framewell {

Compilation widened(Compilation compilation, const Widening& widening) {
  if (widening.rounds > 0) compilation.lowered.reset();
  compilation.precise = widening.nodes;
  if (widening.whole) compilation.precision = Precision::float32;
  return compilation;
}

Findings::Findings(const Model& model, const ModelOptions& options, const Log& log)
    : cache_(options.cache ? os::cache_folder() : "", "float32 nodes", log) {
  if (!options.cache || options.precision != Precision::float16) return;
  key_ = model.fingerprint;
  if (model.vision) {
    // What a mistaken scale overflows must not slow the loads that follow its correction.
    const Preparation& input = model.vision->preparation;
    key_ += fmt::format(" {} {} {}", input.scale, fmt::join(input.mean, ","),
                        fmt::join(input.deviation, ","));
  }
  std::istringstream saved(cache_.find(key_).value_or(""));
  saved >> widening_.whole >> widening_.rounds;
  for (std::string name; saved >> std::quoted(name);) widening_.nodes.insert(name);
  if (widening_.rounds == 0) return;
  log.warning(
      "{} overflowed float16 in an earlier run, so {} of its layers run in float32; --no-cache "
      "tries float16 again",
      model.info.name, widening_.nodes.size());
}

Widening Findings::current() const {
  const std::lock_guard lock(mutex_);
  return widening_;
}

std::vector<std::string> Findings::layers() const {
  const std::lock_guard lock(mutex_);
  return {widening_.nodes.begin(), widening_.nodes.end()};
}

void Findings::add(const std::set<std::string>& nodes, bool whole, bool lasting) {
  const std::lock_guard lock(mutex_);
  widening_.nodes.insert(nodes.begin(), nodes.end());
  widening_.whole |= whole;
  ++widening_.rounds;
  lasting_ &= lasting;
  if (!lasting_) return;
  std::ostringstream saved;
  saved << widening_.whole << ' ' << widening_.rounds;
  for (const std::string& name : widening_.nodes) saved << ' ' << std::quoted(name);
  cache_.store(key_, saved.str());
}

}  // namespace framewell
