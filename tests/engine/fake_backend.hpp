#pragma once

#include <algorithm>
#include <functional>

#include "backend/deliver.hpp"

namespace framewell::test {

/// Echoes a job's first tensor as "y", and a frame's width as a class. Its hooks can block or
/// throw; set them only while it is idle.
class FakeBackend final : public Backend {
 public:
  static constexpr std::int64_t program_bytes = 1 << 20;

  struct Run {
    int slot = 0;
    bool frames = false;
    int jobs = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is in code that the compiler writes.
    auto operator<=>(const Run&) const = default;
  };

  std::shared_ptr<Device> device() const override { return host; }

  std::unique_ptr<Executable> compile(const Compilation& compilation) override {
    on_compile(compilation);
    return std::make_unique<FakeExecutable>(*this, compilation);
  }

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  std::shared_ptr<Device> host = make_host_device(ledger);
  std::function<void(const Compilation&)> on_compile = [](const Compilation&) {};
  std::function<void(const Run&)> on_run = [](const Run&) {};
  /// What all its programs share, as a GPU's do their weights. It may change, as by an overflow.
  Holdings shared;
  std::atomic<const void*> last_tensor = nullptr;
  std::atomic<double> network_ms = 0;  ///< What it says that a batch of frames took.
  bool mixes_rows = false;             ///< Gives the last job of a batch the first one's output.

 private:
  class FakeSlot final : public Slot {
   public:
    FakeSlot(FakeBackend& backend, int index, std::shared_ptr<OutputPool> pool)
        : backend_(backend), index_(index), pool_(std::move(pool)) {}

    void run(std::span<const FrameJob> jobs) override {
      backend_.on_run({index_, true, static_cast<int>(jobs.size())});
      for (const FrameJob& job : jobs) {
        job.result->classes = {{.class_id = job.frame.width()}};
        job.result->timing.network_ms = backend_.network_ms;
      }
    }

    void run(std::span<const TensorJob> jobs) override {
      backend_.last_tensor = jobs.back().inputs[0].tensor.view().data;
      backend_.on_run({index_, false, static_cast<int>(jobs.size())});
      const auto stays = [](const TensorJob& job) { return job.destination.on_gpu != nullptr; };
      if (std::ranges::any_of(jobs, stays)) return deliver_inputs(jobs);
      for (const TensorJob& job : jobs) job.result->outputs["y"] = job.inputs[0].tensor;
      if (backend_.mixes_rows) jobs.back().result->outputs = jobs.front().result->outputs;
    }

   private:
    void deliver_inputs(std::span<const TensorJob> jobs) {
      std::vector<std::byte> batch;
      std::vector<Recipient> recipients;
      for (const TensorJob& job : jobs) {
        TensorView view = job.inputs[0].tensor.view();
        view.location = {};
        std::ranges::copy(Tensor(view).bytes(), std::back_inserter(batch));
        recipients.push_back({job.result, &job.destination});
      }
      const Tensor& first = jobs.front().inputs[0].tensor;
      const BatchOutput output{"y", {first.type(), first.shape(), batch.data()}};
      Transfer transfer(backend_.host, "fake");
      deliver({&output, 1}, recipients, *backend_.host->make_stream(), *pool_, transfer);
    }

    FakeBackend& backend_;
    int index_;
    std::shared_ptr<OutputPool> pool_;
  };

  class FakeExecutable final : public Executable {
   public:
    FakeExecutable(FakeBackend& backend, const Compilation& compilation)
        : backend_(backend),
          max_items_(compilation.buckets.back()),
          weights_(
              backend.host->allocate(program_bytes, {compilation.name, MemoryPurpose::weights})) {
      const auto pool = std::make_shared<OutputPool>(backend.host, compilation.name);
      for (int index = 0; index < compilation.slots; ++index) {
        slots_.emplace_back(backend, index, pool);
      }
    }

    Slot& slot(int index) override { return slots_.at(index); }
    int max_items() const override { return max_items_; }
    std::int64_t captures() const override { return 1; }
    Holdings holdings() const override {
      Holdings all = backend_.shared;
      all[&weights_] = weights_.size();
      return all;
    }
    Tensor prepare(const Frame&, const Region&) override { return {}; }

   private:
    const FakeBackend& backend_;
    int max_items_;
    Buffer weights_;
    std::vector<FakeSlot> slots_;
  };
};

}  // namespace framewell::test
