#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "health/board.hpp"

namespace framewell::health {

/// What one model's batches usually take, for each shape, padded size, device and generation.
///
/// Among `crowd` batches, one takes from as long as alone, if the device has room, to `crowd` times
/// as long, if it has none. So the usual time is the most that load alone explains.
class Baselines {
 public:
  static constexpr std::size_t most_kinds = 512;

  /// Nothing until enough such batches have run.
  std::optional<double> usual_ms(const ModelRecord::Batch& batch, double crowd) const;
  void learn(const ModelRecord::Batch& batch, double crowd, double ms);

  std::size_t kinds() const noexcept { return kinds_.size(); }

 private:
  /// The lowest median of any run of batches, so that neither a slow start nor a creep raises it.
  struct Level {
    std::array<float, 15> run{};
    std::size_t filled = 0;
    std::optional<double> ms;
  };
  struct Kind {
    std::array<Level, 4> levels;  ///< By crowd, from 1.
    std::uint64_t last_use = 0;
  };
  using Key = std::tuple<std::uint64_t, int, int, std::string>;

  std::map<Key, Kind, std::less<>> kinds_;
  std::uint64_t uses_ = 0;
};

}  // namespace framewell::health
