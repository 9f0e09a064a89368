#include "engine/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "schedule/buckets.hpp"

namespace framewell {
namespace {

bool nowhere_above(const Shape& lower, const Shape& upper) {
  return std::ranges::equal(lower, upper, std::less_equal<>());
}

/// As the user types it.
std::string range_text(const ShapeRange& range) {
  return fmt::format("{}:{}", fmt::join(range.least, "x"), fmt::join(range.most, "x"));
}

struct GrowingAxis {
  std::size_t input = 0;
  std::size_t axis = 0;
};

}  // namespace

Ranges::Ranges(const std::vector<TensorInfo>& inputs,
               const std::map<std::string, ShapeRange>& declared)
    : open_batch_(common_rows(shapes_of(inputs)) == -1) {
  for (const auto& [name, range] : declared) {
    const std::size_t index = input_index(inputs, name);
    check_fills_in(inputs[index], range.least);
    check_fills_in(inputs[index], range.most);
    if (!nowhere_above(range.least, range.most)) {
      fail(ErrorCode::invalid_argument,
           "the range {} of '{}' must give the least of each side first", range_text(range),
           inputs[index].name);
    }
    ranges_[index] = {inputs[index].name, range};
  }
}

const ShapeRange* Ranges::of(std::size_t input) const {
  const auto found = ranges_.find(input);
  return found == ranges_.end() ? nullptr : &found->second.range;
}

void Ranges::check(const Shapes& shapes) const {
  for (const auto& [input, named] : ranges_) {
    const Shape& shape = shapes[input];
    if (nowhere_above(named.range.least, shape) && nowhere_above(shape, named.range.most)) continue;
    fail(ErrorCode::invalid_argument, "the shape {} of '{}' lies outside its declared range {}",
         fmt::join(shape, "x"), named.name, range_text(named.range));
  }
}

std::optional<std::int64_t> Ranges::most_rows() const {
  for (const auto& entry : ranges_) {
    const ShapeRange& range = entry.second.range;
    if (open_batch_ && range.least[0] < range.most[0]) return range.most[0];
  }
  return std::nullopt;
}

std::vector<Shapes> Ranges::steps(const Shapes& others) const {
  Shapes least = others;
  Shapes most = others;
  for (const auto& [input, named] : ranges_) {
    least[input] = named.range.least;
    most[input] = named.range.most;
  }
  if (empty() || !is_concrete(most)) return {};
  if (!open_batch_) return steps_across(least, most);
  const std::int64_t rows = most[ranges_.begin()->first][0];
  return steps_across(with_rows(least, rows), with_rows(most, rows));
}

std::vector<Shapes> steps_across(const Shapes& least, const Shapes& most) {
  std::map<std::size_t, std::vector<GrowingAxis>> sets;
  for (std::size_t input = 0; input < most.size(); ++input) {
    for (std::size_t axis = 0; axis < most[input].size(); ++axis) {
      if (least[input][axis] < most[input][axis])
        sets[most[input].size() - axis].push_back({input, axis});
    }
  }
  if (sets.size() > 2) {
    std::vector<GrowingAxis> all;
    for (const auto& set : sets) all.insert(all.end(), set.second.begin(), set.second.end());
    sets = {{0, all}};
  }

  std::vector<Shapes> steps{most};
  for (const auto& set : sets) {
    // The first axis sets the pace. The others go as far along their own ranges, in their own
    // units.
    const auto sides_of = [&](const GrowingAxis& at) {
      return schedule::sides_between(least[at.input][at.axis], most[at.input][at.axis],
                                     sets.size() > 1);
    };
    const std::size_t count = sides_of(set.second[0]).size();
    std::vector<Shapes> grown;
    for (std::size_t step = count; step-- > 0;) {
      for (Shapes shapes : steps) {
        for (const GrowingAxis& at : set.second) {
          const std::vector<std::int64_t> sides = sides_of(at);
          shapes[at.input][at.axis] = sides[step * (sides.size() - 1) / (count - 1)];
        }
        grown.push_back(std::move(shapes));
      }
    }
    steps = std::move(grown);
  }
  return steps;
}

}  // namespace framewell
