// The C++ side of python_calls.py: the same calls, on the same objects and arrays.

#include <chrono>
#include <iostream>

#include <framewell/engine.hpp>
#include <framewell/warp.hpp>

namespace {

using namespace framewell;

constexpr int side = 32;

/// Returns the count of what came back.
std::size_t run(std::string_view name, void* object, const Location& where, const void* input,
                void* output) {
  if (name == "warp") {
    static const Transform turn{.steps = {steps::Rotate{{30}}}};
    static_cast<Warper*>(object)->warp(turn,
                                       {.shape = {side, side}, .data = input, .location = where},
                                       {.shape = {side, side}, .data = output, .location = where});
    return 1;
  }
  const Engine& engine = *static_cast<Engine*>(object);
  if (name == "frame") {
    const Frame frame({.width = side, .height = side, .planes = {{{input}}}, .location = where});
    return engine.infer(frame, {.confidence = 0.4F}).detections.size();
  }
  const Tensor image({.shape = {side, side}, .data = input, .location = where});
  const Result result = engine.infer({{"x", image}}, {.gpu_outputs = true});
  if (name == "taken") return lend_to_stream(result.outputs.at("y"), nullptr) ? 1 : 0;
  return result.outputs.count("y");
}

}  // namespace

/// `object` is the Engine or Warper that Python holds. Returns what the call counted, or -1.
extern "C" [[gnu::visibility("default")]] int time_call(const char* name, void* object, int gpu,
                                                        const void* input, void* output,
                                                        double* microseconds) try {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t counted = run(name, object, {.gpu = gpu}, input, output);
  const auto spent = std::chrono::steady_clock::now() - start;
  *microseconds = std::chrono::duration<double, std::micro>(spent).count();
  return static_cast<int>(counted);
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return -1;
}
