#include "engine/check/difference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/elements.hpp"

namespace framewell {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// What is smaller than this on average is what rounding leaves of a sum of ordinary values.
constexpr double least_size = 1e-3;

class Sums {
 public:
  void add(double got, double wanted) {
    ++count_;
    if (std::isfinite(wanted)) size_ += wanted * wanted;
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return;
    const double difference = std::isnan(got - wanted) ? unbounded : std::abs(got - wanted);
    error_ += difference * difference;
    largest_ = std::max(largest_, difference);
  }

  OutputDifference result(const std::string& name, const std::string& part) const {
    const double floor = least_size * least_size * count_;
    return {.name = name,
            .part = part,
            .error = error_ == 0 ? 0 : std::sqrt(error_ / std::max(size_, floor)),
            .largest_difference = largest_,
            .near_zero = size_ < floor};
  }

 private:
  double count_ = 0;
  double size_ = 0;
  double error_ = 0;
  double largest_ = 0;
};

std::vector<bool> box_elements(const HeadSpec& head, std::int64_t count) {
  std::vector<bool> is_box(count, false);
  const Columns& boxes = head.boxes;
  for (std::int64_t frame = 0; frame + boxes.frame_stride <= count; frame += boxes.frame_stride) {
    for (std::int64_t cell = 0; cell < head.cells; ++cell) {
      for (std::int64_t side = 0; side < 4; ++side) {
        is_box[frame + boxes.first + cell * boxes.cell_stride + side * boxes.step] = true;
      }
    }
  }
  return is_box;
}

}  // namespace

std::vector<OutputDifference> compare_outputs(std::span<const TensorInfo> outputs,
                                              const NamedTensors& actual,
                                              const NamedTensors& expected, const HeadSpec& head) {
  std::vector<OutputDifference> errors;
  for (int index = 0; index < std::ssize(outputs); ++index) {
    const std::string& name = outputs[index].name;
    if (actual.at(name).shape() != expected.at(name).shape()) {
      errors.push_back({.name = name, .error = unbounded, .largest_difference = unbounded});
      continue;
    }
    const auto got = elements_of<double>(actual.at(name));
    const auto wanted = elements_of<double>(expected.at(name));
    const bool mixed =
        is_detector(head.kind) && head.boxes.output == index && head.scores.output == index;
    const auto is_box =
        mixed ? box_elements(head, std::ssize(got)) : std::vector<bool>(got.size(), false);
    Sums boxes;
    Sums rest;
    for (std::size_t i = 0; i < got.size(); ++i) (is_box[i] ? boxes : rest).add(got[i], wanted[i]);
    if (mixed) errors.push_back(boxes.result(name, "boxes"));
    errors.push_back(rest.result(name, mixed ? "scores" : ""));
  }
  return errors;
}

double largest_error(std::span<const OutputDifference> errors) {
  double largest = 0;
  for (const OutputDifference& each : errors) largest = std::max(largest, each.error);
  return largest;
}

}  // namespace framewell
