#include <sys/stat.h>

#include "backend/onnxruntime_session.hpp"
#include "cuda/backend/cuda_backend.hpp"
#include "cuda/gpu_test.hpp"
#include "graph/cases.hpp"
#include "graph/fusion_cases.hpp"
#include "graph/interpreter.hpp"
#include "graph/lower.hpp"
#include "graph/real_models.hpp"

namespace framewell::test {
namespace {

class Networks : public GpuTest {
 protected:
  /// Three different items in a bucket of four, directly and then as a graph.
  void expect_agreement(const std::filesystem::path& path, Precision precision, double tolerance,
                        const RealModel* real = nullptr) {
    const auto model = std::make_shared<const graph::Graph>(graph::import_onnx(path));
    const std::vector<Shape> shapes =
        real != nullptr ? std::vector<Shape>{real->shape} : input_shapes(*model);
    const Log log([](LogLevel, std::string_view line) { ADD_FAILURE() << line; },
                  LogLevel::warning);
    const auto executable = cuda::make_backend(gpu, log)->compile({.name = "case",
                                                                   .graph = model,
                                                                   .inputs = shapes,
                                                                   .buckets = {4},
                                                                   .slots = 1,
                                                                   .precision = precision,
                                                                   .cache = cache});
    // ONNX Runtime's sigmoid is itself 6e-4 off on a trained model's smallest scores.
    const bool exact = real != nullptr && precision == Precision::float32;
    const graph::Program program = lower(*model, shapes, precision);
    const onnxruntime::Session reference(path);
    Transfer transfer(gpu, "test");

    for (unsigned round = 0; round < 2; ++round) {
      std::vector<Result> results(3);
      std::vector<TensorJob> jobs;
      std::vector<std::vector<Tensor>> expected;
      for (Result& result : results) {
        const unsigned seed = round * 3 + jobs.size();
        const std::vector<Tensor> inputs = real != nullptr ? std::vector{real->picture(seed)}
                                                           : random_inputs(*model, shapes, seed);
        expected.push_back(exact ? interpret(program, {inputs}).front() : reference.run(inputs));
        jobs.push_back({.result = &result});
        for (const Tensor& input : inputs) {
          jobs.back().inputs.push_back(transfer.to_device(input, Loan::for_this_call));
        }
      }
      executable->slot(0).run(jobs);
      for (std::size_t i = 0; i < model->outputs.size(); ++i) {
        const std::string& name = model->outputs[i].name;
        double worst = 0;
        for (std::size_t item = 0; item < results.size(); ++item) {
          worst =
              std::max(worst, relative_error(results[item].outputs.at(name), expected[item][i]));
        }
        EXPECT_LE(worst, tolerance)
            << name << " in round " << round << ", " << to_string(precision);
      }
    }
    EXPECT_EQ(executable->captures(), 1);
  }

  void TearDown() override { EXPECT_EQ(ledger->report().gpu.bytes, 0); }

  TempFolder folder;
  std::filesystem::path cache;
};

class Operators : public Networks, public testing::WithParamInterface<Case> {};

TEST_P(Operators, AgreeWithOnnxRuntime) {
  const auto path = GetParam().model().save(folder.path() / "model.onnx");
  expect_agreement(path, Precision::float16, 5e-3);
  expect_agreement(path, Precision::float32, 2e-5);
}

INSTANTIATE_TEST_SUITE_P(Cuda, Operators, testing::ValuesIn(operator_cases()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Fusion, Operators, testing::ValuesIn(fusion_cases()),
                         testing::PrintToStringParamName());

/// ResNet's last shortcut. Its deep filter suits cuDNN, and the residual suits the tiled kernel.
TEST_F(Networks, ALibraryReadsAResidualOnlyOnceItIsWritten) {
  ModelBuilder m;
  const auto x = m.input("x", {4, 1024, 14, 14});
  const auto path = m.conv(m.node("Relu", {m.conv(x, 1024, 512, 1, 2)}), 512, 2048, 1);
  const auto sum = m.node("Relu", {m.node("Add", {path, m.conv(x, 1024, 2048, 1, 2)})});
  m.output("y", m.conv(sum, 2048, 8, 1));
  expect_agreement(m.save(folder.path() / "model.onnx"), Precision::float16, 5e-3);
}

TEST_F(Networks, ACacheServesOtherWeightsAndIsRebuiltWhereItIsCutOff) {
  cache = folder.path() / "cache";
  const auto run = [&](float gain) {
    ModelBuilder m;
    const auto x = m.node("Mul", {m.conv(m.input("x", {1, 8, 6, 6}), 8, 8, 3), m.scalar(gain)});
    const auto y = m.conv(m.node("Mul", {x, m.node("Sigmoid", {x})}), 8, 8, 1);
    m.output("y", m.node("MatMul", {y, m.weights({6, 6})}));
    expect_agreement(m.save(folder.path() / "model.onnx"), Precision::float16, 5e-3);
    // An entry that is written again is a new file, whereas reading one only changes its time.
    std::map<std::filesystem::path, ino_t> entries;
    for (const auto& entry : std::filesystem::directory_iterator(cache)) {
      struct stat status {};
      EXPECT_EQ(stat(entry.path().c_str(), &status), 0);
      entries[entry] = status.st_ino;
    }
    return entries;
  };
  const auto entries = run(1);
  EXPECT_EQ(run(-2), entries);
  for (const auto& entry : entries) std::filesystem::resize_file(entry.first, 40);
  EXPECT_EQ(run(1).size(), entries.size());
  for (const auto& entry : entries) EXPECT_GT(std::filesystem::file_size(entry.first), 40);
}

TEST_F(Networks, RealOnesAgreeWithOnnxRuntime) {
  FRAMEWELL_NEEDS_DATA();
  for (const RealModel& model : real_models()) {
    SCOPED_TRACE(model.name);
    expect_agreement(model.path(), Precision::float16, 1e-2, &model);
    expect_agreement(model.path(), Precision::float32, 1e-4, &model);
  }
}

}  // namespace
}  // namespace framewell::test
