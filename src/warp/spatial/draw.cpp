#include <cmath>

#include "core/fail.hpp"
#include "warp/spatial/linear_steps.hpp"
#include "warp/spatial/random.hpp"
#include "warp/spatial/route.hpp"
#include "warp/spatial/step_checks.hpp"

namespace framewell::warp {
namespace {

/// One step's own numbers, so that its draw does not depend on whether the others fired.
class Dice {
 public:
  explicit Dice(std::uint64_t key) : key_(key) {}

  std::uint64_t bits() { return random_bits(key_, next_++); }
  double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  void roll(double& value, double high) {
    check_finite("its range", std::array{value, high, high - value});
    value = std::fma(unit(), high - value, value);  // Rounded once, so alike on every machine.
  }

  /// Both ends can be drawn.
  void roll(std::int64_t& value, std::int64_t high) {
    const auto least = static_cast<std::uint64_t>(std::min(value, high));
    const std::uint64_t count = static_cast<std::uint64_t>(std::max(value, high)) - least + 1;
    value = static_cast<std::int64_t>(least + (count == 0 ? bits() : bits() % count));
  }

  template <typename Number>
  void roll(std::vector<Number>& values, const std::vector<Number>& high) {
    if (values.size() != high.size()) {
      fail(ErrorCode::invalid_argument, "its low end has {} numbers and its high end {}",
           values.size(), high.size());
    }
    for (std::size_t i = 0; i < values.size(); ++i) roll(values[i], high[i]);
  }

  void roll(steps::Scale& step, const steps::Scale& high) {
    check_scale(step);
    check_scale(high);
    roll(step.factors, high.factors);
  }
  void roll(steps::Rotate& step, const steps::Rotate& high) { roll(step.degrees, high.degrees); }
  void roll(steps::Shear& step, const steps::Shear& high) { roll(step.factor, high.factor); }
  void roll(steps::Matrix& step, const steps::Matrix& high) { roll(step.values, high.values); }
  void roll(steps::Patch& step, const steps::Patch& high) { roll(step.corner, high.corner); }
  void roll(steps::Translate& step, const steps::Translate& high) {
    roll(step.offsets, high.offsets);
  }
  void roll(steps::Elastic& step, const steps::Elastic& high) {
    check_elastic(step);
    check_elastic(high);
    roll(step.sigma, high.sigma);
    roll(step.alpha, high.alpha);
    step.seed = bits();
  }

 private:
  std::uint64_t key_;
  std::uint64_t next_ = 0;
};

/// Values are drawn even if the step does not fire, so that a bad range shows with any seed.
std::optional<TransformStep> draw_step(const RandomStep& random, Dice dice) {
  if (!(random.probability >= 0 && random.probability <= 1)) {
    fail(ErrorCode::invalid_argument, "its probability must be from 0 to 1, not {}",
         random.probability);
  }
  const TransformStep& high = random.high ? *random.high : random.low;
  if (high.index() != random.low.index()) {
    fail(ErrorCode::invalid_argument, "its high end is a step of another kind");
  }
  const bool fires = dice.unit() < random.probability;
  TransformStep drawn = random.low;
  std::visit(
      [&]<typename Step>(Step& step) {
        if constexpr (requires { dice.roll(step, step); }) {
          dice.roll(step, std::get<Step>(high));
        } else if (random.high) {
          fail(ErrorCode::invalid_argument, "it has nothing to draw; leave its high end out");
        }
      },
      drawn);
  return fires ? std::optional(std::move(drawn)) : std::nullopt;
}

}  // namespace
}  // namespace framewell::warp

namespace framewell {

Draw draw(const Augmentation& augmentation, std::uint64_t seed, std::uint64_t item) {
  const std::uint64_t key = warp::random_bits(warp::random_bits(seed, 1), item);
  Draw result{.transform = {.spacing = augmentation.spacing}};
  for (std::size_t index = 0; index < augmentation.steps.size(); ++index) {
    const RandomStep& random = augmentation.steps[index];
    try {
      auto step = warp::draw_step(random, warp::Dice(warp::random_bits(key, index)));
      result.fired.push_back(step.has_value());
      if (step) result.transform.steps.push_back(std::move(*step));
    } catch (const Error& error) {
      warp::blame_step(error, index, random.low);
    }
  }
  return result;
}

Tensor elastic_noise(std::uint64_t seed, const Shape& shape) {
  warp::check_spatial_shape(shape);
  Shape full = shape;
  full.insert(full.begin(), std::ssize(shape));
  return Tensor::make(DataType::float32, full, [&](std::span<std::byte> bytes) {
    auto* values = reinterpret_cast<float*>(bytes.data());
    const auto count = static_cast<std::int64_t>(bytes.size() / sizeof(float));
    for (std::int64_t i = 0; i < count; ++i) values[i] = warp::noise_at(warp::noise_key(seed), i);
  });
}

}  // namespace framewell
