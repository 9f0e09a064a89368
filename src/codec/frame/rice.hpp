#pragma once

#include "codec/frame/prediction.hpp"

/// Each strip is a stream of Rice codes, whose parameter follows the rows above.
namespace framewell::codec {

/// So many zeros are followed by the value itself. Two 8-bit codes and a flag then fit a word.
inline constexpr int escape_zeros = 7;

/// No strip takes more, the writer's spare word included. A test works out the worst case.
inline constexpr int max_strip_words = 96;

/// About twice the sum of the last row's folded residuals.
template <typename Sample>
struct Activity {
  std::uint32_t level = sizeof(Sample) == 1 ? 8 : 128;

  FRAMEWELL_HOST_DEVICE int rice_bits() const {
    return std::min(28 - leading_zeros((level + 4) | 8), sample_bits<Sample> - 1);
  }
  /// Then a flag comes first, and a row of zeros is that one bit.
  FRAMEWELL_HOST_DEVICE bool quiet() const { return level < 6; }
  FRAMEWELL_HOST_DEVICE void add(std::uint32_t sum) { level = level / 2 + sum; }
};

/// Fills words from their top bit, `stride` apart.
template <int stride>
class BitWriter {
 public:
  FRAMEWELL_HOST_DEVICE explicit BitWriter(std::uint32_t* words) : words_(words) {}

  FRAMEWELL_HOST_DEVICE std::uint32_t position() const { return position_; }

  /// Up to 31 bits. With no branch: a word that is not yet full is written again later.
  FRAMEWELL_HOST_DEVICE void put(std::uint32_t code, int length) {
    pending_ = pending_ << length | code;
    const std::uint32_t word = position_ / 32;
    position_ += length;
    words_[word * stride] = static_cast<std::uint32_t>(pending_ >> (position_ % 32));
  }

  /// Pads the last word with zeros. It may be one past the bits' own.
  FRAMEWELL_HOST_DEVICE void finish() {
    words_[position_ / 32 * stride] = static_cast<std::uint32_t>(pending_ << (32 - position_ % 32));
  }

 private:
  std::uint32_t* words_;
  std::uint64_t pending_ = 0;
  std::uint32_t position_ = 0;
};

/// Returns the sum of the folded residuals.
template <typename Sample, typename Writer>
FRAMEWELL_HOST_DEVICE std::uint32_t write_group(Group group, int depth, Activity<Sample>& activity,
                                                Writer& writer) {
  const int rice_bits = activity.rice_bits();
  const bool flagged = activity.quiet();
  std::uint32_t sum = 0;
  FRAMEWELL_UNROLL
  for (std::uint32_t& value : group) sum += value = fold(value, depth);
  activity.add(sum);
  if (flagged && sum == 0) {
    writer.put(0, 1);
    return 0;
  }

  const std::uint32_t stop = 1U << rice_bits;
  std::uint32_t codes = flagged;
  int length = flagged;
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) {
    const int zeros = static_cast<int>(group[i] >> rice_bits);
    const bool escaped = zeros >= escape_zeros;
    const int bits = escaped ? escape_zeros + depth : zeros + 1 + rice_bits;
    codes = codes << bits | (escaped ? group[i] : stop | (group[i] & (stop - 1)));
    length += bits;
    if (sizeof(Sample) == 2 || i % 2 == 1) {
      writer.put(codes, length);
      codes = length = 0;
    }
  }
  return sum;
}

/// Returns the residuals, as group_of takes them. Any bits give some result, in bounded steps.
/// The reader shows its next 32 bits by peek(), and passes up to 31 by skip().
template <typename Sample, typename Reader>
FRAMEWELL_HOST_DEVICE Cell<Sample> read_group(int depth, Activity<Sample>& activity,
                                              Reader& reader) {
  const int rice_bits = activity.rice_bits();
  int length = activity.quiet();
  std::uint32_t window = reader.peek();
  if (length != 0 && window >> 31 == 0) {
    reader.skip(1);
    activity.add(0);
    return 0;
  }

  window <<= length;
  Cell<Sample> folded = 0;
  std::uint32_t sum = 0;
  FRAMEWELL_UNROLL
  for (int i = 0; i < strip_width; ++i) {
    const int zeros = leading_zeros(window | 1U << (31 - escape_zeros));
    const bool escaped = zeros == escape_zeros;
    const int bits = escaped ? escape_zeros + depth : zeros + 1 + rice_bits;
    const std::uint32_t value =
        (window >> (32 - bits)) + (escaped ? 0U : (zeros - 1U) << rice_bits);
    folded += Cell<Sample>{value} << (i * sample_bits<Sample>);
    sum += value;
    window <<= bits;
    length += bits;
    if (sizeof(Sample) == 2 || i % 2 == 1) {
      reader.skip(length);
      length = 0;
      window = reader.peek();
    }
  }
  activity.add(sum);
  return unfold<Sample>(folded);
}

}  // namespace framewell::codec
