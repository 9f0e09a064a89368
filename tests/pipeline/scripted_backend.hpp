#pragma once

#include "engine/fake_backend.hpp"

namespace framewell::test {

/// A fake back end whose answers to frames come from a script.
class ScriptedBackend final : public Backend {
 public:
  using Script = std::function<void(const std::string& model, std::span<const FrameJob> batch)>;

  ScriptedBackend(std::shared_ptr<Device> device, Script script) : script_(std::move(script)) {
    fake_.host = std::move(device);
  }

  std::shared_ptr<Device> device() const override { return fake_.device(); }
  std::unique_ptr<Executable> compile(const Compilation& compilation) override {
    return std::make_unique<Scripted>(fake_.compile(compilation), compilation.name, script_);
  }

 private:
  class Scripted final : public Executable, Slot {
   public:
    Scripted(std::unique_ptr<Executable> fake, std::string name, const Script& script)
        : fake_(std::move(fake)), name_(std::move(name)), script_(script) {}

    Slot& slot(int /*index*/) override { return *this; }
    int max_items() const override { return fake_->max_items(); }
    std::int64_t captures() const override { return 0; }
    Holdings holdings() const override { return fake_->holdings(); }
    Tensor prepare(const Frame&, const Region&) override { return {}; }

   private:
    void run(std::span<const FrameJob> jobs) override { script_(name_, jobs); }
    void run(std::span<const TensorJob> jobs) override { fake_->slot(0).run(jobs); }

    std::unique_ptr<Executable> fake_;
    std::string name_;
    const Script& script_;
  };

  FakeBackend fake_;
  Script script_;
};

}  // namespace framewell::test
