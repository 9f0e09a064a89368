#include "backend/onnxruntime_session.hpp"
#include "cuda/backend/cuda_backend.hpp"
#include "cuda/gpu_test.hpp"
#include "graph/cases.hpp"
#include "graph/random_network.hpp"

namespace framewell::test {
namespace {

class RandomNetwork : public GpuTest, public testing::WithParamInterface<unsigned> {};

/// The seed also picks the size, the precision and the bucket. The second run is a graph's.
TEST_P(RandomNetwork, AgreesWithOnnxRuntime) {
  const unsigned seed = GetParam();
  const NetworkSize size = seed % 3 == 0 ? NetworkSize::small : NetworkSize::large;
  const Precision precision = seed % 7 == 6 ? Precision::float32 : Precision::float16;
  const int items = std::array{1, 3, 2, 7}[seed % 4];

  const TempFolder folder;
  const auto path = random_network(seed, size).save(folder.path() / "model.onnx");
  const auto model = std::make_shared<const graph::Graph>(graph::import_onnx(path));
  const std::vector<Shape> shapes = input_shapes(*model);
  const auto executable = cuda::make_backend(gpu, {})->compile({.name = "random",
                                                                .graph = model,
                                                                .inputs = shapes,
                                                                .buckets = {items + items / 3},
                                                                .slots = 1,
                                                                .precision = precision});
  const onnxruntime::Session reference(path, {.rewrite = false});
  Transfer transfer(gpu, "test");
  for (int round = 0; round < 2; ++round) {
    std::vector<Result> results(items);
    std::vector<TensorJob> jobs;
    std::vector<std::vector<Tensor>> expected;
    for (int item = 0; item < items; ++item) {
      const std::vector<Tensor> inputs = random_inputs(*model, shapes, round * items + item);
      expected.push_back(reference.run(inputs));
      jobs.push_back({{transfer.to_device(inputs[0], Loan::for_this_call)}, &results[item]});
    }
    executable->slot(0).run(jobs);
    EXPECT_FALSE(executable->slot(0).overflowed());
    for (std::size_t i = 0; i < model->outputs.size(); ++i) {
      const std::string& name = model->outputs[i].name;
      double worst = 0;
      for (int item = 0; item < items; ++item) {
        worst = std::max(worst, worst_error(results[item].outputs.at(name), expected[item][i]));
      }
      EXPECT_LE(worst, precision == Precision::float32 ? 2e-5 : 1e-2)
          << name << " in round " << round;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cuda, RandomNetwork, testing::ValuesIn(test_seeds(28)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace framewell::test
