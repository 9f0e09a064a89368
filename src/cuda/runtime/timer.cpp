#include "cuda/runtime/timer.hpp"

namespace framewell::cuda {

Timer::Timer(Gpu& gpu, int marks) : gpu_(gpu.shared_from_this(), &gpu), marks_(marks) {
  for (auto& mark : marks_) mark = gpu.make_timing_event();
}

void Timer::mark(Stream& stream, int index) {
  const Current current(*gpu_);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(native(stream), &capture), "marking a time");
  // A capture makes a plain record a mere edge of the graph, and the flag is illegal outside one.
  const unsigned flags =
      capture == cudaStreamCaptureStatusNone ? cudaEventRecordDefault : cudaEventRecordExternal;
  check(cudaEventRecordWithFlags(native(*marks_.at(index)), native(stream), flags),
        "marking a time");
}

double Timer::milliseconds(int from, int to) const {
  const Current current(*gpu_);
  marks_.at(to)->wait();
  float time = 0;
  check(cudaEventElapsedTime(&time, native(*marks_.at(from)), native(*marks_.at(to))),
        "reading a time");
  return time;
}

}  // namespace framewell::cuda
