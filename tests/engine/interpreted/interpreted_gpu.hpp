#pragma once

#include <atomic>
#include <functional>

#include "engine/hardware.hpp"
#include "graph/program.hpp"

namespace framewell::test {

/// Stands in for the `cuda` back end, for raw tensors: the same lowering and passes, and then the
/// interpreter. As the kernels do, it notices a float16 that is not finite.
class InterpretedGpu final : public Backend, public std::enable_shared_from_this<InterpretedGpu> {
 public:
  Hardware hardware() { return {.host = host_, .gpus = {{host_, shared_from_this()}}}; }

  std::shared_ptr<Device> device() const override { return host_; }
  std::unique_ptr<Executable> compile(const Compilation& compilation) override;

  /// Sees each step after the passes.
  std::function<void(graph::Step&)> spoil = [](graph::Step&) {};
  std::atomic<int> compilations = 0;

 private:
  std::shared_ptr<Device> host_ = make_host_device(std::make_shared<Ledger>());
};

}  // namespace framewell::test
