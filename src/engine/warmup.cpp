#include "engine/warmup.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/elements.hpp"
#include "core/shape.hpp"

namespace framewell {
namespace {

/// A batch cycles through this many inputs. It divides no power of two, so a row that is read from
/// the wrong place shows.
constexpr int samples = 3;

/// In relative L2 error. Two float16 plans of one network differ by a few thousandths.
constexpr double tolerance = 2e-2;

bool agree(const Tensor& batched, const Tensor& solo) {
  if (batched.shape() != solo.shape()) return false;
  const auto at = [](const Tensor& tensor, std::int64_t index) -> double {
    const void* data = tensor.view().data;
    if (tensor.type() == DataType::float32) return static_cast<const float*>(data)[index];
    return load_element<double>(tensor.type(), data, index);
  };
  double error = 0;
  double size = 0;
  for (std::int64_t index = element_count(solo.shape()); index-- > 0;) {
    const double got = at(batched, index);
    const double wanted = at(solo, index);
    // Noise may drive a sound model out of range, batched or not.
    if (!std::isfinite(got) && !std::isfinite(wanted)) continue;
    error += (got - wanted) * (got - wanted);
    size += wanted * wanted;
  }
  return std::isfinite(error) && error <= tolerance * tolerance * size;
}

/// Made-up jobs for one executable. Their few inputs are on the device once, for all runs.
class Rehearsal {
 public:
  Rehearsal(Executable& executable, const Compilation& compilation, Transfer& transfer,
            bool tensors)
      : executable_(executable), inputs_(tensors ? std::min(samples, executable.max_items()) : 0) {
    for (int sample = 0; sample < std::ssize(inputs_); ++sample) {
      for (std::size_t i = 0; i < compilation.inputs.size(); ++i) {
        const Tensor input =
            sample_input(compilation.graph->inputs[i].type, compilation.inputs[i], sample);
        inputs_[sample].push_back(transfer.to_device(input, Loan::for_this_call));
      }
    }
    if (compilation.vision) {
      constexpr int side = 64;
      const Tensor pixels = sample_input(DataType::uint8, {side, side, 3}, samples - 1);
      const FrameView view{.width = side, .height = side, .planes = {{{pixels.view().data}}}};
      frame_ = transfer.to_device(Frame(view, pixels.owner()), Loan::for_this_call);
    }
  }

  /// These two return the milliseconds taken.
  double run_frames(int slot, int count) {
    const RequestOptions options;
    std::vector<Result> results(count);
    std::vector<FrameJob> jobs(count);
    for (int i = 0; i < count; ++i) jobs[i] = {frame_, &options, &results[i]};
    const double time = timed(slot, jobs);
    network_ms_ = results.front().timing.network_ms;
    return time;
  }

  double run_tensors(int slot, int count) {
    std::vector<Result> results(count);
    std::vector<TensorJob> jobs(count);
    for (int i = 0; i < count; ++i) jobs[i] = {inputs_[i % inputs_.size()], &results[i]};
    const double time = timed(slot, jobs);
    if (count > 1) compare_with_solo(results);
    network_ms_ = results.front().timing.network_ms;
    return time;
  }

  /// Of the last run.
  double network_ms() const { return network_ms_; }

  /// The first output in which a batch has differed from its solo results.
  const std::optional<std::string>& disagreement() const { return disagreement_; }

 private:
  template <typename Job>
  double timed(int slot, const std::vector<Job>& jobs) {
    const auto start = Clock::now();
    executable_.slot(slot).run(std::span(jobs));
    return milliseconds(Clock::now() - start);
  }

  void compare_with_solo(const std::vector<Result>& results) {
    for (std::size_t i = 0; i < results.size() && !disagreement_; ++i) {
      const std::size_t sample = i % inputs_.size();
      if (sample == solo_.size()) {
        timed<TensorJob>(0, {{inputs_[sample], &solo_.emplace_back()}});
      }
      for (const auto& [name, solo] : solo_[sample].outputs) {
        if (!agree(results[i].outputs.at(name), solo)) disagreement_ = name;
      }
    }
  }

  Executable& executable_;
  std::vector<std::vector<DeviceTensor>> inputs_;
  Frame frame_;
  std::vector<Result> solo_;
  std::optional<std::string> disagreement_;
  double network_ms_ = 0;
};

}  // namespace

Tensor sample_input(DataType type, const Shape& shape, int seed) {
  const bool pixels = type == DataType::uint8;
  const float top = (pixels ? 255.0F : 1.0F) * static_cast<float>(seed % samples + 1) / samples;
  std::minstd_rand random(seed + 1);
  std::uniform_real_distribution<float> noise(0, top);
  return Tensor::make(type, shape, [&](std::span<std::byte> bytes) {
    for (std::int64_t index = element_count(shape); index-- > 0;) {
      // Other integers are indices, sizes or divisors, for which 1 is the safest value.
      store_element(type, bytes.data(), index, is_float(type) || pixels ? noise(random) : 1.0F);
    }
  });
}

int warm_up(Executable& executable, const Compilation& compilation, Transfer& transfer,
            const WarmupOptions& options) {
  Rehearsal rehearsal(executable, compilation, transfer, options.tensors);
  std::vector<int> buckets = compilation.buckets;
  std::erase_if(buckets, [&](int bucket) { return bucket > executable.max_items(); });

  for (int index = 0; index < std::ssize(buckets); ++index) {
    const int bucket = buckets[index];
    // Where two runs warm all slots and kinds, batches are tensors, which the proof needs.
    const bool frames = compilation.vision && (options.every_slot || bucket == 1);
    const auto run = [&](int slot) {
      return frames ? rehearsal.run_frames(slot, bucket) : rehearsal.run_tensors(slot, bucket);
    };
    WarmupStep step{.shapes = compilation.inputs,
                    .batch = bucket,
                    .index = index,
                    .count = static_cast<int>(buckets.size())};
    step.first_ms = run(0);
    for (int slot = 0; options.every_slot && slot < compilation.slots; ++slot) {
      if (slot > 0) run(slot);
      if (frames && options.tensors) rehearsal.run_tensors(slot, bucket);
    }
    step.steady_ms = run(compilation.slots - 1);
    if (options.on_network_ms) options.on_network_ms(bucket, rehearsal.network_ms());
    if (options.report) options.report(step);

    if (rehearsal.disagreement()) {
      options.log.warning(
          "{} runs singly: in a batch of {}, its output '{}' differed from what each input gives "
          "alone",
          compilation.name, bucket, *rehearsal.disagreement());
      return 1;
    }
  }
  return executable.max_items();
}

}  // namespace framewell
