#include "cuda/backend/cuda_backend.hpp"

#include <deque>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "cuda/backend/graph_slot.hpp"
#include "cuda/backend/tuner.hpp"
#include "device/meter.hpp"

namespace framewell::cuda {
namespace {

/// Has an object destroyed with its GPU current, whichever thread lets go of it.
template <typename T>
struct OnGpu {
  std::shared_ptr<Gpu> gpu;

  void operator()(T* object) const noexcept {
    const Current current(*gpu);
    const Meter::Ticket measuring = measure(*gpu, Overhead::libraries);
    delete object;
  }
};

struct Compiled {
  Compiled(Network compiled, const Compilation& compilation, const Log& log)
      : network(std::move(compiled)),
        transfer(compilation.commons->share<Transfer>(
            "transfer", [&] { return std::make_shared<Transfer>(network.gpu, network.name); })) {
    for (int i = 0; i < compilation.slots; ++i) {
      slots.emplace_back(network, compilation, i, *transfer, log);
    }
  }

  Network network;
  std::shared_ptr<Transfer> transfer;
  std::deque<GraphSlot> slots;
};

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(Network network, const Compilation& compilation, const Log& log)
      : vision_(compilation.vision),
        input_(compilation.inputs.empty() ? Shape{} : compilation.inputs[0]) {
    const std::shared_ptr<Gpu> gpu = network.gpu;
    compiled_ = {new Compiled(std::move(network), compilation, log), {gpu}};
  }

  Slot& slot(int index) override { return compiled_->slots.at(index); }
  int max_items() const override { return compiled_->network.max_items(); }

  std::int64_t captures() const override {
    std::int64_t count = 0;
    for (const GraphSlot& each : compiled_->slots) count += each.captures();
    return count;
  }

  Holdings holdings() const override {
    Holdings all = compiled_->network.holdings();
    for (const GraphSlot& each : compiled_->slots) each.add_holdings(all);
    return all;
  }

  std::vector<LayerTime> profile(int items) override {
    const Network& network = compiled_->network;
    const Current current(*network.gpu);
    return cuda::profile(network, Arena(network), items);
  }

  /// Through the same kernel, type and layout as in the graph, so that it shows the real input.
  Tensor prepare(const Frame& frame, const Region& region) override {
    const Network& network = compiled_->network;
    const VisionSpec& vision = vision_.value();
    Gpu& gpu = *network.gpu;
    const Current current(gpu);
    ImageTarget target = image_target(network, vision, nullptr);
    const Buffer pixels = gpu.allocate(target.frame_stride * size_of(target.type),
                                       {network.name, MemoryPurpose::tensors});
    target.data = pixels.data();
    PrepareStage stage(gpu, network.name, vision.preparation, target, 1);
    const std::unique_ptr<Stream> stream = gpu.make_stream();
    stage.bind(*stream, {&frame, 1}, 1, {&region, 1});
    stage.enqueue(*stream, 1);
    const Tensor stored =
        Tensor::make(target.type, {target.frame_stride}, [&](std::span<std::byte> to) {
          compiled_->transfer->download(*stream, pixels.data(), to);
        });

    Shape shape = input_;
    shape[0] = 1;
    const Shape& strides = network.program.entries[0].output.strides;
    return tensor_of(
        DataType::float32, shape,
        elements_of<float>(Tensor({target.type, shape, stored.view().data, strides, {}})));
  }

 private:
  std::optional<VisionSpec> vision_;
  Shape input_;
  std::unique_ptr<Compiled, OnGpu<Compiled>> compiled_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(std::shared_ptr<Gpu> gpu, Log log)
      : gpu_(std::move(gpu)),
        libraries_(new LibraryPool, OnGpu<LibraryPool>{gpu_}),
        log_(std::move(log)) {}

  std::shared_ptr<Device> device() const override { return gpu_; }

  std::unique_ptr<Executable> compile(const Compilation& compilation) override {
    const Current current(*gpu_);
    const Meter::Ticket measuring = measure(*gpu_, Overhead::libraries);
    return std::make_unique<CudaExecutable>(compile_network(gpu_, libraries_, compilation, log_),
                                            compilation, log_);
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<LibraryPool> libraries_;
  Log log_;
};

}  // namespace

std::shared_ptr<Backend> make_backend(const std::shared_ptr<Device>& device, const Log& log) {
  return std::make_shared<CudaBackend>(std::static_pointer_cast<Gpu>(device), log);
}

}  // namespace framewell::cuda
