#pragma once

#include "core/team.hpp"
#include "warp/spatial/kernels.hpp"

namespace framewell::warp {

/// Its work is done on return.
class CpuKernels final : public Kernels {
 public:
  explicit CpuKernels(std::shared_ptr<Team> team) : team_(std::move(team)) {}

  void filter(const FilterPass& pass, Stream& stream) override;
  void sample(const Sampling& job, Stream& stream) override;
  void tabulate(const Tabulation& job, Stream& stream) override;

 private:
  std::shared_ptr<Team> team_;
};

}  // namespace framewell::warp
