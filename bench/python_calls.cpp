// The C++ side of python_calls.py: the same calls on the same arrays.

#include <chrono>
#include <iostream>

#include <framewell/engine.hpp>
#include <framewell/runtime.hpp>
#include <framewell/warp.hpp>

namespace {

using namespace framewell;

constexpr int side = 32;

struct Calls {
  Runtime runtime;
  Engine negator = runtime.load("negator.onnx", {.max_batch = 1});
  Engine detector = runtime.load("detector.onnx", {.max_batch = 1});
  Warper warper{runtime, {.threads = 1}};
  Transform turn{.steps = {steps::Rotate{{30}}}};
  Location where{.gpu = runtime.devices()[0].gpu};

  /// Returns the count of what came back.
  std::size_t run(std::string_view name, const void* input, void* output, Timing& timing) const {
    const TensorView image{.shape = {side, side}, .data = input, .location = where};
    if (name == "warp") {
      warper.warp(turn, image, {.shape = image.shape, .data = output, .location = where});
      return 1;
    }
    if (name == "frame") {
      const Frame frame({.width = side, .height = side, .planes = {{{input}}}, .location = where});
      const Result result = detector.infer(frame, {.confidence = 0.4F});
      timing = result.timing;
      return result.detections.size();
    }
    const Result result = negator.infer({{"x", Tensor(image)}}, {.gpu_outputs = true});
    timing = result.timing;
    if (name == "taken") return lend_to_stream(result.outputs.at("y"), nullptr) ? 1 : 0;
    return result.outputs.size();
  }
};

}  // namespace

/// Writes the call's microseconds, and the engine's share of them. Returns what it counted, or -1.
extern "C" [[gnu::visibility("default")]] int time_call(const char* device, const char* name,
                                                        const void* input, void* output,
                                                        double* microseconds) try {
  static const auto& calls = *new Calls{Runtime({.devices = device})};
  Timing timing;
  const auto start = std::chrono::steady_clock::now();
  const std::size_t counted = calls.run(name, input, output, timing);
  const auto spent = std::chrono::steady_clock::now() - start;
  microseconds[0] = std::chrono::duration<double, std::micro>(spent).count();
  microseconds[1] = 1000 * timing.total_ms;
  return static_cast<int>(counted);
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return -1;
}
