#include "core/shape.hpp"
#include "engine/fake_gpus.hpp"

namespace framewell::test {
namespace {

const RequestOptions staying{.gpu_outputs = true};

Tensor read_back(const Runtime& runtime, const Tensor& tensor) {
  if (!tensor.view().location.on_gpu()) return tensor;
  Site& site = Runtime::Impl::of(runtime).sites.front();
  return Tensor::make(tensor.type(), tensor.shape(), [&](std::span<std::byte> to) {
    site.transfer.download(*site.device->make_stream(), tensor.view().data, to);
  });
}

Result read_back(const Runtime& runtime, Result result) {
  for (auto& [name, tensor] : result.outputs) tensor = read_back(runtime, tensor);
  return result;
}

MemoryUse total_use(const MemoryReport& report, MemoryPurpose purpose, MemoryKind kind) {
  MemoryUse use;
  for (const MemoryAccount& account : report.accounts) {
    if (account.purpose != purpose || account.kind != kind) continue;
    use.bytes += account.use.bytes;
    use.allocations += account.use.allocations;
  }
  return use;
}

ModelBuilder two_outputs() {
  ModelBuilder model;
  const auto x = model.input("x", {-1, 5});
  model.output("y", model.node("Relu", {x}));
  model.output("twice", model.node("Concat", {x, x}, {{"axis", std::int64_t{1}}}));
  return model;
}

TEST_P(EngineOn, RequestsForGpuAndHostOutputsShareBatchesAndTheirRowsAreJoined) {
  const Engine engine = load(two_outputs(), {.max_batch = 4});
  occupy_slots(engine, NamedTensors{{"x", random_tensor({1, 5}, 0)}});
  const std::array rows{1, 1, 1, 6, 2, 1, 3};
  std::vector<NamedTensors> inputs;
  std::vector<std::future<Result>> futures;
  for (unsigned i = 0; i < rows.size(); ++i) {
    inputs.push_back({{"x", random_tensor({rows[i], 5}, i + 1)}});
    futures.push_back(engine.submit(inputs.back(), {.gpu_outputs = i % 3 != 1}));
  }
  gate_.open();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Result result = futures[i].get();
    EXPECT_EQ(result.timing.batch, i + 1 < rows.size() ? 4 : 3);
    for (const auto& [name, tensor] : result.outputs) {
      EXPECT_EQ(tensor.view().location.gpu, on_gpu() && i % 3 != 1 ? 0 : Location::host);
      EXPECT_TRUE(tensor.dense());
    }
    expect_reference(save(two_outputs()), inputs[i], read_back(*runtime_, result));
  }
}

TEST_P(EngineOn, TheRawHeadLeavesEachFramesOutputsOnTheGpu) {
  const std::vector frames{noise_frame(8, 8, 1), noise_frame(8, 8, 2), noise_frame(8, 8, 3)};
  for (const int batch : {-1, 2}) {
    const Engine engine = load(relu_model({batch, 3, 8, 8}), {.max_batch = 2, .head = Head::raw});
    const std::vector<Result> results = engine.infer(frames, staying);
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const Tensor& y = results[i].outputs.at("y");
      EXPECT_EQ(y.view().location.on_gpu(), on_gpu());
      EXPECT_LT(relative_error(read_back(*runtime_, y), engine.prepare(frames[i])), tolerance());
    }
  }
}

TEST_P(EngineOn, GpuOutputsOutliveTheirRuntimeAndFeedAnotherEngine) {
  const NamedTensors inputs{{"x", random_tensor({3, 5}, 1)}};
  const Tensor twice = Runtime({.devices = GetParam()})
                           .load(save(two_outputs()), {.max_batch = 2})
                           .infer(inputs, staying)
                           .outputs.at("twice");
  const Engine next = load(relu_model({-1, 10}), {.max_batch = 2});
  const Result result = next.submit({{"x", twice}}).get();
  const Tensor expected = load(two_outputs(), {.max_batch = 2}).infer(inputs).outputs.at("twice");
  expect_reference(save(relu_model({-1, 10})), {{"x", expected}}, result);
}

using GpuOutputsOnFakeGpus = OnFakeGpus;

TEST_F(GpuOutputsOnFakeGpus, ShareBatchesWithOutputsForTheHost) {
  const Runtime& runtime = start(1);
  const Engine& engine = load("fake", {.max_batch = 4});
  hold_batches();
  std::array held{run_and_hold(engine), run_and_hold(engine)};
  std::vector<std::pair<Tensor, std::future<Result>>> requests;
  for (const int rows : {1, 2, 6, 1, 1, 3}) {
    const Tensor x = random_tensor({rows, 3, 4, 4}, requests.size());
    requests.emplace_back(x, engine.submit({{"x", x}}, {.gpu_outputs = rows != 2}));
  }
  gate_.open();
  for (auto& [x, future] : requests) {
    const Tensor y = future.get().outputs.at("y");
    EXPECT_EQ(y.view().location.on_gpu(), x.shape()[0] != 2);
    EXPECT_EQ(relative_error(read_back(runtime, y), x), 0);
  }
}

TEST_F(GpuOutputsOnFakeGpus, AreInTheLedgerUntilDroppedAndThenReused) {
  const Runtime& runtime = start(1);
  const auto tensors = [&] {
    return total_use(runtime.memory(), MemoryPurpose::tensors, MemoryKind::gpu);
  };
  const Tensor x = random_tensor({5, 3, 4, 4}, 1);
  Tensor kept = load("fake", {.max_batch = 2}).infer({{"x", x}}, staying).outputs.at("y");
  EXPECT_EQ(kept.view().location.gpu, 0);

  const NamedTensors other{{"x", random_tensor(x.shape(), 2)}};
  engines_.front().infer(other, staying);
  const std::int64_t allocations = tensors().allocations;
  for (int i = 0; i < 5; ++i) engines_.front().infer(other, staying);
  EXPECT_EQ(tensors().allocations, allocations);

  engines_.clear();
  EXPECT_EQ(relative_error(read_back(runtime, kept), x), 0);
  EXPECT_EQ(tensors().bytes, size_class(std::ssize(x.bytes())));
  kept = {};
  EXPECT_EQ(tensors().bytes, 0);
}

TEST_F(GpuOutputsOnFakeGpus, OneThatFindsNoMemoryFailsAlone) {
  start(1);
  const Engine& engine = load("fake", {.max_batch = 8});
  const auto rows = [](int count) {
    return NamedTensors{{"x", random_tensor({count, 3, 4, 4}, count)}};
  };
  engine.infer(rows(1), staying);
  hold_batches();
  std::array held{run_and_hold(engine), run_and_hold(engine)};
  auto large = engine.submit(rows(4), staying);
  auto small = engine.submit(rows(1), staying);
  gpu().allocations_left = 0;
  gate_.open();
  EXPECT_EQ(outcome(large), ErrorCode::out_of_memory);
  const Result result = small.get();
  EXPECT_EQ(result.timing.batch, 5);
  EXPECT_EQ(result.outputs.at("y").view().location.gpu, 0);
}

}  // namespace
}  // namespace framewell::test
