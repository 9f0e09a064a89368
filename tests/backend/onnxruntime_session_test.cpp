#include "backend/onnxruntime_session.hpp"

#include "core/elements.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::onnxruntime {
namespace {

using test::fails;
using testing::ElementsAre;

class OnnxRuntimeSession : public testing::Test {
 protected:
  std::filesystem::path difference_and_shape(const std::string& op = "Sub") {
    test::ModelBuilder model;
    const auto b = model.input("b", {-1});
    const auto a = model.input("a", {-1});
    model.output("difference", model.node(op, {a, b}));
    model.output("shape", model.node("Shape", {a}), {}, DataType::int64);
    return model.save(folder_.path() / "model.onnx");
  }

  test::TempFolder folder_;
};

TEST_F(OnnxRuntimeSession, KeepsTheModelsOrderOfInputsAndOutputs) {
  const Session session(difference_and_shape());
  EXPECT_THAT(session.input_names(), ElementsAre("b", "a"));
  EXPECT_THAT(session.output_names(), ElementsAre("difference", "shape"));

  const auto outputs = session.run({tensor_of<float>(DataType::float32, {2}, {1, 2}),
                                    tensor_of<float>(DataType::float32, {2}, {10, 30})});
  EXPECT_THAT(elements_of<float>(outputs.at(0)), ElementsAre(9, 28));
  EXPECT_EQ(outputs.at(1).type(), DataType::int64);
  EXPECT_THAT(elements_of<std::int64_t>(outputs.at(1)), ElementsAre(2));
}

TEST_F(OnnxRuntimeSession, ThrowsItsReasonsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  const Session session(difference_and_shape());
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "broadcast", [&] {
    session.run({test::random_tensor({2}, 1), test::random_tensor({3}, 2)});
  }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "takes 2 inputs", [&] { session.run({}); }));
  EXPECT_TRUE(fails(ErrorCode::unsupported, "Frobnicate",
                    [&] { Session{difference_and_shape("Frobnicate")}; }));
  EXPECT_TRUE(fails(ErrorCode::invalid_model, "text.onnx",
                    [&] { Session{folder_.write("text.onnx", "not a model")}; }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "choose cpu, cuda or tensorrt",
                    [&] { Session(difference_and_shape(), {.provider = "abacus"}); }));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace framewell::onnxruntime
