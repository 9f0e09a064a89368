#include "cuda/ops/kernel.hpp"

#include "cuda/ops/kernel_prelude.hpp"

namespace framewell::cuda {
namespace {

class Kernel final : public Plan {
 public:
  Kernel(std::string code, const KernelSource& source, int capability)
      : code_(std::move(code), capability, source.threads, source.shared_bytes),
        blocks_(static_cast<unsigned>(source.blocks)) {}

  std::string name() const override { return "generated"; }
  std::string save() const override { return code_.bytes(); }

  void enqueue(const Launch& launch) const override {
    if (blocks_ > 0) code_.enqueue(launch, dim3(blocks_, launch.items));
  }

 private:
  MachineCode code_;
  unsigned blocks_;
};

}  // namespace

Recipe kernel_recipe(KernelSource source, int capability) {
  const auto restore = [=](Libraries& /*unused*/, const std::string& code) {
    return Plans{std::make_shared<Kernel>(code, source, capability)};
  };
  const auto build = [=, text = source.text](Libraries& libraries) {
    return restore(libraries, compile_kernel(text, capability));
  };
  return {std::string(kernel_prelude) + source.text, std::move(source.operands), build, restore};
}

}  // namespace framewell::cuda
