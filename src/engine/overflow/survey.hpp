#pragma once

#include <map>
#include <set>
#include <string>

#include "backend/backend.hpp"

namespace framewell {

/// The worst that a tensor holds in float32, from the harmless up.
enum class Extent {
  fits,
  masked,      ///< Minus infinity, or a stand-in for it.
  undefined,   ///< NaN or infinity, which no precision mends.
  too_large,   ///< For float16, with some room to spare.
  outlandish,  ///< Too large by so far that, in an input, it is a caller's slip.
};

/// What one run in float32 shows of a model's tensors.
struct Extents {
  std::map<std::string, Extent> nodes;  ///< The worst that each reads or writes.
  Extent inputs = Extent::fits;

  /// The nodes from `least` to `most`.
  std::set<std::string> between(Extent least, Extent most) const;
};

/// A model in float32, with each tensor reduced to its Extent on the device. For one thread at a
/// time.
class Survey {
 public:
  /// Magnitudes above `limit` are too large.
  Survey(Backend& backend, const Compilation& compilation, float limit);

  /// The jobs of one item.
  template <typename Job>
  Extents run(std::span<const Job> jobs) {
    std::vector<Result> results(jobs.size());
    std::vector<Job> copies(jobs.begin(), jobs.end());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      copies[i].result = &results[i];
      copies[i].destination = {};
    }
    executable_->slot(0).run(std::span<const Job>(copies));
    return read(results.front());
  }

 private:
  Extents read(const Result& result) const;

  std::shared_ptr<const graph::Graph> graph_;
  Extents of_weights_;
  std::vector<std::string> tensors_;
  std::unique_ptr<Executable> executable_;
};

}  // namespace framewell
