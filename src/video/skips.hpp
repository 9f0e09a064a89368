#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace framewell::video {

/// Counts skipped frames by their stamps, since packets come in another order than pictures.
class Skips {
 public:
  using Stamp = std::optional<std::int64_t>;

  void skip(Stamp stamp);
  /// A packet that goes to the decoder. Just after a skip it may need a picture that is missing,
  /// and then never comes out.
  void send(Stamp stamp);

  /// For a picture that came out: those before it that did not.
  std::int64_t count_before(Stamp stamp);
  std::int64_t uncounted() const { return std::ssize(missing_) + unstamped_; }

 private:
  std::multiset<std::int64_t> missing_;
  std::int64_t unstamped_ = 0;
  bool skipping_ = false;
  Stamp resumed_at_;  ///< Until a picture from there on comes out.
};

}  // namespace framewell::video
