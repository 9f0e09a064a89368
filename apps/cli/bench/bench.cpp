#include <algorithm>
#include <functional>
#include <utility>

#include "cli/bench/random_data.hpp"
#include "cli/bench/report.hpp"
#include "cli/commands.hpp"
#include "cli/io/output.hpp"
#include "cli/load.hpp"
#include "cli/model_inputs.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

constexpr int untimed_runs = 2;
constexpr int fewest_default_runs = 5;
constexpr int most_default_runs = 200;
constexpr double default_seconds = 3;
constexpr int most_short_batches_in_a_row = 5;

// Sends one request of the batch's size, and says in Timing::batch how it ran.
using Trial = std::function<Timing()>;

using NamedShapes = std::map<std::string, Shape>;

void require_batch(std::int64_t actual, int wanted) {
  if (actual == wanted) return;
  refuse("here the model runs in batches of {0}, not {1}; use --batch {0}", actual, wanted);
}

Shape batch_shape(const TensorInfo& input, Shape shape, int batch) {
  if (shape.empty() || input.shape.empty()) return shape;
  if (input.shape[0] <= 1) {
    if (shape[0] > 1 && shape[0] != batch) {
      refuse("--shape: start it with 1, and give the batch size as --batch {}", shape[0]);
    }
    shape[0] = batch;
  }
  if (std::any_of(shape.begin(), shape.end(), [](std::int64_t side) { return side < 0; })) {
    if (input.shape[0] <= 1) shape[0] = 1;
    refuse("the input '{0}' has open axes; add --shape {0}={1} with a number for each ?",
           input.name, shape_text(shape));
  }
  return shape;
}

// The first input's shape at --size.
Shape sized_shape(const ModelInfo& info, const InputOptions& size) {
  if (info.inputs.empty() || info.inputs[0].shape.size() != 4) {
    refuse("--size is for a model that takes an image; use --shape");
  }
  Shape shape = info.inputs[0].shape;
  const auto is_channels = [](std::int64_t side) { return side == 1 || side == 3; };
  const bool channels_last = !is_channels(shape[1]) && is_channels(shape[3]);
  if (!channels_last && shape[1] < 0) shape[1] = 3;
  shape[channels_last ? 1 : 2] = size.height.value();
  shape[channels_last ? 2 : 3] = size.width.value();
  return shape;
}

void refuse_flags_for_frames(const BenchOptions& options) {
  for (const auto& [name, value] : options.given) {
    if (name == "--size" || name == "--shape") continue;
    refuse("{} needs --frames WxH; without it, the network alone is timed", name);
  }
}

// Returns the shapes of one request, and sets `model` to load for them.
NamedShapes plan_tensors(const BenchOptions& options, ModelOptions& model) {
  const ModelInfo info = inspect(options.model_path);
  NamedShapes shapes;
  for (const auto& [name, shape] : std::exchange(model.shapes, {})) {
    shapes[input_named(info, name, "--shape").name] = shape;
  }
  if (model.input.width) {
    const Shape sized = sized_shape(info, model.input);
    if (!shapes.try_emplace(info.inputs[0].name, sized).second) {
      refuse("--size and --shape both give the shape of '{}'; leave one out", info.inputs[0].name);
    }
  }
  if (!model.ranges.empty() && shapes.empty()) {
    refuse("--shape gave a range; add a second --shape with the one shape to time");
  }
  for (const TensorInfo& input : info.inputs) {
    Shape& shape = shapes.try_emplace(input.name, input.shape).first->second;
    shape = batch_shape(input, shape, options.batch);
    model.shapes[input.name] = shape_to_load(input, shape);
  }
  if (info.inputs.empty() || info.inputs[0].shape.empty()) {
    require_batch(1, options.batch);
  } else if (const std::int64_t fixed = info.inputs[0].shape[0]; fixed > 1) {
    require_batch(fixed, options.batch);
    model.max_batch = 1;
  }
  return shapes;
}

std::int64_t batches_run(const Engine& engine) {
  std::int64_t total = 0;
  for (const auto& [size, count] : engine.stats().batches) total += count;
  return total;
}

Trial tensor_trial(const Engine& engine, const NamedShapes& shapes, int rows,
                   std::mt19937& random) {
  NamedTensors inputs;
  for (const TensorInfo& input : engine.info().inputs) {
    inputs[input.name] = random_tensor(input.type, shapes.at(input.name), random);
  }
  return [&engine, inputs, rows] {
    const std::int64_t before = batches_run(engine);
    Timing timing = engine.infer(inputs).timing;
    // Rows that the engine may not separate run together, as what it calls a batch of 1.
    if (timing.batch == 1 && batches_run(engine) == before + 1) timing.batch = rows;
    return timing;
  };
}

Trial frame_trial(const Runtime& runtime, const Engine& engine, const BenchOptions& options,
                  std::mt19937& random) {
  if (!engine.info().head || !engine.info().input) refuse("{}", engine.info().why_no_frames);
  require_batch(engine.stats().max_batch, options.batch);
  std::vector<Frame> frames(options.batch);
  for (Frame& frame : frames) frame = runtime.upload(random_nv12_frame(*options.frames, random));
  return [&engine, &options, frames] {
    Timing smallest{.batch = INT32_MAX};
    for (const Result& result : engine.infer(frames, options.request)) {
      if (result.error) throw Error(*result.error);
      if (result.timing.batch <= smallest.batch) smallest = result.timing;
    }
    return smallest;
  };
}

void measure(const Trial& trial, const BenchOptions& options, Console& console,
             BenchReport& report) {
  for (int run = 0; run < untimed_runs; ++run) trial();
  const Stopwatch watch;
  const auto enough = [&] {
    const auto runs = std::ssize(report.batches);
    if (options.iterations) return runs >= *options.iterations;
    return runs >= (watch.seconds() < default_seconds ? most_default_runs : fewest_default_runs);
  };
  console.progress("Timing");
  for (int short_batches = 0; !enough();) {
    const Timing timing = trial();
    if (timing.batch == options.batch) {
      report.batches.push_back(timing);
      short_batches = 0;
      continue;
    }
    ++report.discarded;
    if (++short_batches == most_short_batches_in_a_row) require_batch(timing.batch, options.batch);
  }
  console.progress("");
}

}  // namespace

ExitStatus bench_command(const BenchOptions& options, Console& console) {
  ModelOptions model = options.model;
  model.max_batch = options.batch;
  NamedShapes shapes;
  if (!options.frames) {
    refuse_flags_for_frames(options);
    shapes = plan_tensors(options, model);
  } else if (!model.shapes.empty()) {
    refuse("--shape is for raw tensors; with --frames, give the model's size as --size WxH");
  }

  // Only the cuda back end times layers, so there is no falling to the CPU.
  if (options.layers && model.backend.empty() && model.provider.empty()) model.backend = "cuda";
  BenchOptions chosen = options;
  chosen.model = model;
  const Runtime runtime = start_runtime(chosen, console);
  const Stopwatch loading;
  const Engine engine = load_model(runtime, options.model_path, model, console);
  BenchReport report{.model = engine.info().name,
                     .batch = options.batch,
                     .frames = options.frames,
                     .engine = engine.stats(),
                     .load_seconds = loading.seconds()};

  if (options.layers) {
    console.progress("Timing each layer");
    // An export with a fixed batch takes all of it as one item.
    const std::vector<TensorInfo>& inputs = engine.info().inputs;
    const bool fixed = !inputs.empty() && !inputs[0].shape.empty() && inputs[0].shape[0] > 1;
    report.layers = engine.profile(fixed ? 1 : options.batch);
  }

  std::mt19937 random;
  measure(options.frames ? frame_trial(runtime, engine, options, random)
                         : tensor_trial(engine, shapes, options.batch, random),
          options, console, report);
  Output().write(options.json ? report_json(report).line() : report_text(report));
  return ExitStatus::done;
}

}  // namespace framewell::cli
