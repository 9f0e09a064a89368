#include "backend/onnxruntime_backend.hpp"

#include <atomic>
#include <deque>

#include "backend/onnxruntime_slot.hpp"
#include "core/elements.hpp"
#include "core/shape.hpp"

namespace framewell::onnxruntime {
namespace {

class SessionExecutable final : public Executable {
 public:
  SessionExecutable(Setup setup, const Compilation& compilation, Device& host)
      : setup_(std::move(setup)) {
    for (int index = 0; index < compilation.slots; ++index) {
      std::shared_ptr<const Buffer> images;
      if (setup_.vision) {
        const std::int64_t bytes =
            checked_bytes(setup_.image.type, setup_.image.shape) * setup_.max_items;
        images = compilation.commons->block(host, MemoryKind::host, index, bytes,
                                            {compilation.name, MemoryPurpose::activations});
        holdings_[images.get()] = images->size();
      }
      slots_.emplace_back(setup_, std::move(images));
    }
  }

  Slot& slot(int index) override { return slots_.at(index); }
  int max_items() const override { return setup_.max_items; }
  std::int64_t captures() const override { return 0; }
  Holdings holdings() const override { return holdings_; }

  Tensor prepare(const Frame& frame, const Region& region) override {
    Shape shape = setup_.image.shape;
    shape[0] = 1;
    const Tensor seen = Tensor::make(setup_.image.type, shape, [&](std::span<std::byte> bytes) {
      framewell::prepare(frame, setup_.vision->preparation, target_in(bytes.data(), setup_), 0,
                         region);
    });
    return tensor_of(DataType::float32, shape, elements_of<float>(seen));
  }

 private:
  Setup setup_;
  Holdings holdings_;
  std::deque<SessionSlot> slots_;
};

class SessionBackend final : public Backend {
 public:
  SessionBackend(std::shared_ptr<const Session> session, std::shared_ptr<Device> host, Log log)
      : session_(std::move(session)), host_(std::move(host)), log_(std::move(log)) {}

  std::shared_ptr<Device> device() const override { return host_; }
  bool specialises() const override { return false; }

  std::unique_ptr<Executable> compile(const Compilation& compilation) override {
    Setup setup{.session = session_, .vision = compilation.vision};
    if (compilation.vision) {
      setup.image = {.type = compilation.graph->inputs.at(0).type, .shape = compilation.inputs[0]};
    }
    if (compilation.independent_rows) {
      setup.max_items = compilation.buckets.back();
    } else if (compilation.buckets.back() > 1 && !said_singly_.exchange(true)) {
      log_.info(
          "{} runs singly: ONNX Runtime can batch only a model with an open batch axis whose "
          "rows are provably independent",
          compilation.name);
    }
    return std::make_unique<SessionExecutable>(std::move(setup), compilation, *host_);
  }

 private:
  std::shared_ptr<const Session> session_;
  std::shared_ptr<Device> host_;
  Log log_;
  std::atomic<bool> said_singly_ = false;
};

}  // namespace

std::shared_ptr<Backend> make_backend(std::shared_ptr<const Session> session,
                                      std::shared_ptr<Device> host, const Log& log) {
  return std::make_shared<SessionBackend>(std::move(session), std::move(host), log);
}

}  // namespace framewell::onnxruntime
