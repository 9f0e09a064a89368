// The one file that includes cudnn-frontend, which is slow to compile.
#define CUDNN_FRONTEND_SKIP_JSON_LIB
#include <cudnn_frontend.h>

#include <mutex>
#include <numeric>

#include "cuda/ops/convolution.hpp"
#include "cuda/ops/libraries.hpp"

namespace framewell::cuda {
namespace {

namespace fe = cudnn_frontend;

/// Gives up its plans. Running and saving them directly lets the graph go, and avoids the front
/// end's own loader, which synchronises the device.
struct Graph final : fe::graph::Graph {
  std::shared_ptr<fe::ExecutionPlan> plan(std::int64_t index) const {
    return plans.execution_plans.at(index);
  }
};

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
  explicit CudnnPlan(std::shared_ptr<fe::ExecutionPlan> plan) : plan_(std::move(plan)) {}

  std::string name() const override { return "cuDNN " + plan_->getTag(); }
  bool is_generated() const override { return false; }
  std::int64_t workspace_bytes() const override { return plan_->getWorkspaceSize(); }

  std::string save() const override {
    try {
      return plan_->getJsonRepresentation();
    } catch (const fe::cudnnException&) {
      return {};
    }
  }

  void enqueue(const Launch& launch) const override {
    constexpr std::string_view doing = "launching a convolution";
    const auto count = std::ssize(launch.operands);
    Shape ids(count);
    std::iota(ids.begin(), ids.end(), 1);
    cudnnBackendDescriptor_t raw = nullptr;
    check(cudnnBackendCreateDescriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, &raw), doing);
    const Handle<cudnnBackendDescriptor_t, cudnnBackendDestroyDescriptor> addresses(raw);
    check(cudnnBackendSetAttribute(raw, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, count,
                                   ids.data()),
          doing);
    check(cudnnBackendSetAttribute(raw, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                                   count, launch.operands.data()),
          doing);
    check(cudnnBackendSetAttribute(raw, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1,
                                   &launch.workspace),
          doing);
    check(cudnnBackendFinalize(raw), doing);

    cudnnHandle_t handle = launch.libraries->cudnn.get();
    check(cudnnSetStream(handle, launch.stream), doing);
    const std::lock_guard lock(mutex_);  // Not every engine's plan is safe from two threads.
    check(cudnnBackendExecute(handle, plan_->get_raw_desc(), raw), doing);
  }

 private:
  std::shared_ptr<fe::ExecutionPlan> plan_;
  mutable std::mutex mutex_;
};

}  // namespace

Plans cudnn_plans(const ConvProblem& problem, int candidates, Libraries& libraries) {
  const std::unique_ptr<Graph> graph = describe(problem, libraries.cudnn.get());
  const std::int64_t offered = graph ? graph->get_execution_plan_count() : 0;
  Plans plans;
  for (std::int64_t index = 0; index < offered && std::ssize(plans) < candidates; ++index) {
    if (graph->build_plan_at_index(index).is_bad()) continue;
    plans.push_back(std::make_shared<CudnnPlan>(graph->plan(index)));
  }
  return plans;
}

Plans restore_cudnn_plan(Libraries& libraries, const std::string& saved) {
  try {
    return {std::make_shared<CudnnPlan>(std::make_shared<fe::ExecutionPlan>(
        fe::ExecutionPlanBuilder().setHandle(libraries.cudnn.get()).loadFromJson(saved)))};
  } catch (const fe::cudnnException&) {
    return {};
  }
}

}  // namespace framewell::cuda
