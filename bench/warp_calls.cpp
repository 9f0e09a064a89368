// The warper as plain C functions, so that warp.py can time it on the arrays that its peers get.

#include <cstdint>
#include <cstring>
#include <string>

#include <framewell/runtime.hpp>
#include <framewell/warp.hpp>

namespace {

namespace fw = framewell;

struct Session {
  fw::Runtime runtime;
  fw::Warper warper;
};

/// Dense float32 arrays of one shape. A matrix or an elastic step, or both in that order.
struct Call {
  std::int64_t rank;
  std::int64_t shape[3];
  const double* matrix;
  double sigma;
  double alpha;
  std::uint64_t seed;
  int interpolation;
  int border;
  int gpu;
  const void* input;  ///< Null asks for coordinates.
  void* output;
};

template <typename Work>
const char* error_of(const Work& work) {
  static std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    return (message = error.what()).c_str();
  }
}

void make_call(const fw::Warper& warper, const Call& call) {
  const fw::Shape shape(call.shape, call.shape + call.rank);
  fw::Transform transform;
  if (call.matrix != nullptr) {
    transform.steps.emplace_back(
        fw::steps::Matrix{{call.matrix, call.matrix + call.rank * (call.rank + 1)}});
  }
  if (call.alpha != 0) {
    transform.steps.emplace_back(fw::steps::Elastic{.sigma = call.sigma,
                                                    .alpha = call.alpha,
                                                    .seed = call.seed,
                                                    .border = fw::BorderMode::constant});
  }
  fw::OutputTensor output{.shape = shape, .data = call.output, .location = {call.gpu}};
  if (call.input == nullptr) {
    output.shape.insert(output.shape.begin(), call.rank);
    return warper.coordinates(transform, shape, output);
  }
  warper.warp(transform, {.shape = shape, .data = call.input, .location = {call.gpu}}, output,
              {static_cast<fw::Interpolation>(call.interpolation),
               static_cast<fw::BorderMode>(call.border)});
}

}  // namespace

// Those that can fail return a message, or null.
extern "C" {

FRAMEWELL_API const char* warp_open(const char* device, int threads, void** session) {
  return error_of([&] {
    const fw::Runtime runtime({.devices = device});
    *session = new Session{runtime, fw::Warper(runtime, {threads})};
  });
}

FRAMEWELL_API void warp_close(void* session) { delete static_cast<Session*>(session); }

FRAMEWELL_API const char* warp_call(void* session, const void* call) {
  return error_of(
      [&] { make_call(static_cast<Session*>(session)->warper, *static_cast<const Call*>(call)); });
}

FRAMEWELL_API const char* warp_noise(const void* described) {
  return error_of([&call = *static_cast<const Call*>(described)] {
    const fw::Tensor noise = fw::elastic_noise(call.seed, {call.shape, call.shape + call.rank});
    std::memcpy(call.output, noise.bytes().data(), noise.bytes().size());
  });
}

FRAMEWELL_API std::int64_t warp_allocations(void* session) {
  const fw::MemoryReport report = static_cast<Session*>(session)->runtime.memory();
  return report.host.allocations + report.pinned.allocations + report.gpu.allocations;
}
}
