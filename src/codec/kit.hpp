#pragma once

#include <functional>
#include <memory>

#include "device/stream.hpp"

namespace framewell::codec {

class Coder;

/// Times a stream's work by events, since the calls that queue it return at once.
class Stopwatch {
 public:
  Stopwatch() = default;
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  virtual ~Stopwatch() = default;

  virtual void start(Stream& stream) = 0;
  virtual void stop(Stream& stream) = 0;
  virtual double milliseconds() const = 0;
};

/// What a GPU brings to a packer. Where a maker is empty or gives null, the CPU does that work.
struct Kit {
  std::function<std::unique_ptr<Coder>()> make_frame_coder;
  std::function<std::unique_ptr<Coder>()> make_chunk_coder;
  std::function<std::unique_ptr<Stopwatch>()> make_stopwatch;
};

}  // namespace framewell::codec
