// The one file that includes cudnn-frontend, which is slow to compile.
#define CUDNN_FRONTEND_SKIP_JSON_LIB
#include <cudnn_frontend.h>

#include <mutex>

#include "core/fail.hpp"
#include "cuda/ops/convolution.hpp"
#include "cuda/ops/libraries.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

namespace fe = cudnn_frontend;
using Graph = fe::graph::Graph;

/// The heuristic's first plan can be several times slower than the best of its first four.
constexpr std::size_t candidates = 4;

fe::graph::Pointwise_attributes attributes_of(const Pointwise& pointwise) {
  using Mode = fe::PointwiseMode_t;
  constexpr std::array modes{Mode::ADD,         Mode::MUL,       Mode::RELU_FWD,
                             Mode::SIGMOID_FWD, Mode::SWISH_FWD, Mode::TANH_FWD};
  fe::graph::Pointwise_attributes attributes;
  attributes.set_mode(modes.at(static_cast<std::size_t>(pointwise.kind)));
  if (pointwise.limit) attributes.set_relu_lower_clip(0).set_relu_upper_clip(*pointwise.limit);
  return attributes;
}

/// Null where cuDNN has no engine for it. A tensor's id is its operand's index plus 1.
std::unique_ptr<Graph> describe(const ConvProblem& problem, cudnnHandle_t handle) {
  const bool half = problem.type == DataType::float16;
  auto graph = std::make_unique<Graph>();
  graph->set_io_data_type(half ? fe::DataType_t::HALF : fe::DataType_t::FLOAT)
      .set_intermediate_data_type(fe::DataType_t::FLOAT)
      .set_compute_data_type(fe::DataType_t::FLOAT);
  const auto operand = [&](int index) {
    const TensorLayout& layout = problem.operands[index];
    return graph->tensor(fe::graph::Tensor_attributes()
                             .set_uid(index + 1)
                             .set_dim(layout.shape)
                             .set_stride(layout.strides));
  };
  const auto pair = [](const std::array<std::int64_t, 2>& sides) {
    return Shape{sides[0], sides[1]};
  };

  const graph::Window& window = problem.window;
  auto result = graph->conv_fprop(operand(1), operand(2),
                                  fe::graph::Conv_fprop_attributes()
                                      .set_pre_padding(pair(window.before))
                                      .set_post_padding(pair(window.after))
                                      .set_stride(pair(window.stride))
                                      .set_dilation(pair(window.dilation)));
  for (const Pointwise& next : problem.epilogue) {
    result = next.operand < 0
                 ? graph->pointwise(result, attributes_of(next))
                 : graph->pointwise(result, operand(next.operand), attributes_of(next));
  }
  const TensorLayout& output = problem.operands[0];
  result->set_output(true).set_uid(1).set_dim(output.shape).set_stride(output.strides);

  if (graph->validate().is_bad() || graph->build_operation_graph(handle).is_bad() ||
      graph->create_execution_plans({fe::HeurMode_t::A, fe::HeurMode_t::FALLBACK}).is_bad()) {
    return nullptr;
  }
  using Note = fe::NumericalNote_t;
  graph->deselect_workspace_greater_than(workspace_limit);
  graph->deselect_numeric_notes(
      {Note::NONDETERMINISTIC, Note::REDUCED_PRECISION_REDUCTION, Note::DOWN_CONVERT_INPUTS});
  if (!half) graph->deselect_numeric_notes({Note::TENSOR_CORE});  // They would round to TF32.
  return graph;
}

class CudnnPlan final : public Plan {
 public:
  CudnnPlan(std::unique_ptr<Graph> graph, std::int64_t index)
      : graph_(std::move(graph)), index_(index) {}

  std::string name() const override {
    std::string name;
    return graph_->get_plan_name_at_index(index_, name).is_good() ? "cuDNN " + name : "cuDNN";
  }

  std::int64_t workspace_bytes() const override {
    return graph_->get_workspace_size_plan_at_index(index_);
  }

  void enqueue(const Launch& launch) const override {
    std::unordered_map<std::int64_t, void*> addresses;
    for (void* operand : launch.operands) addresses.emplace(addresses.size() + 1, operand);
    cudnnHandle_t handle = launch.libraries->cudnn.get();
    check(cudnnSetStream(handle, launch.stream), "choosing a stream");
    const std::lock_guard lock(mutex_);  // Not every engine's plan is safe from two threads.
    auto status = graph_->execute_plan_at_index(handle, addresses, launch.workspace, index_);
    if (status.is_good()) return;
    check(cudaGetLastError(), "launching a convolution");
    fail(ErrorCode::internal, "cuDNN failed to launch a convolution: {}", status.get_message());
  }

 private:
  std::unique_ptr<Graph> graph_;
  std::int64_t index_;
  mutable std::mutex mutex_;
};

}  // namespace

Plans cudnn_plans(const ConvProblem& problem, Libraries& libraries) {
  Plans plans;
  std::unique_ptr<Graph> graph;
  for (std::int64_t index = 0; plans.size() < candidates; ++index) {
    // Each plan gets a graph of its own, so that the slower ones can be freed.
    if (!graph) graph = describe(problem, libraries.cudnn.get());
    if (!graph || index >= graph->get_execution_plan_count()) break;
    if (graph->build_plan_at_index(index).is_bad()) continue;
    plans.push_back(std::make_shared<CudnnPlan>(std::exchange(graph, nullptr), index));
  }
  return plans;
}

}  // namespace framewell::cuda
