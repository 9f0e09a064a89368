#pragma once

#include "device/stream.hpp"

namespace framewell::warp {

struct FilterPass;
struct Sampling;
struct Tabulation;

/// The three loops that a warp is made of, on one device.
class Kernels {
 public:
  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  virtual void filter(const FilterPass& pass, Stream& stream) = 0;
  virtual void sample(const Sampling& job, Stream& stream) = 0;
  virtual void tabulate(const Tabulation& job, Stream& stream) = 0;
};

}  // namespace framewell::warp
