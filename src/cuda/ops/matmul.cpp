#include "cuda/ops/matmul.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <numeric>

#include "cuda/ops/libraries.hpp"

namespace framewell::cuda {
namespace {

/// A stack of the step's row-major matrices, which cuBLAS reads as their column-major transposes.
struct Matrices {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool by_column = false;   ///< Its rows, and not its columns, are adjacent.
  std::int64_t pitch = 0;   ///< From one row to the next, or one column.
  std::int64_t stride = 0;  ///< From one matrix to the next.
  std::int64_t offset = 0;
};

struct Problem {
  std::array<DataType, 3> types{};
  int count = 1;
  std::array<Matrices, 3> operands;  ///< Output, left and right.
  bool bias = false;
  bool residual = false;  ///< Laid out as the output is.
  graph::MatMul::Curve curve = graph::MatMul::Curve::none;

  cublasLtEpilogue_t epilogue() const {
    constexpr std::array bare{CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU,
                              CUBLASLT_EPILOGUE_GELU};
    constexpr std::array biased{CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS,
                                CUBLASLT_EPILOGUE_GELU_BIAS};
    return (bias ? biased : bare).at(static_cast<std::size_t>(curve));
  }
};

Matrices matrices_of(const graph::Program& program, const graph::View& view) {
  const Shape& sides = view.shape;
  const Shape& strides = view.strides;
  Matrices matrices{.rows = sides[1], .columns = sides[2], .offset = view.offset};
  matrices.by_column = (sides[2] > 1 && strides[2] != 1) || (sides[1] > 1 && strides[1] < sides[2]);
  const int outer = matrices.by_column ? 2 : 1;
  matrices.pitch = sides[outer] > 1 ? strides[outer] : sides[3 - outer];
  matrices.stride = sides[0] > 1 ? strides[0] : program.buffer(view).item_stride();
  return matrices;
}

/// Against shared weights, matrices that follow on from one another are one tall matrix.
void stack_rows(Problem& problem) {
  auto& [output, left, right] = problem.operands;
  if (right.stride == 0 && left.rows == 1 && !left.by_column && left.stride >= left.columns) {
    left.pitch = left.stride;
  }
  const auto follows_on = [](const Matrices& m) {
    return !m.by_column && m.stride == m.pitch * m.rows;
  };
  if (right.stride != 0 || !follows_on(left) || !follows_on(output)) return;
  output.rows = left.rows = left.rows * problem.count;
  output.stride = left.stride = 0;
  problem.count = 1;
}

class Descriptors {
 public:
  Descriptors(const Problem& problem, const void* bias) {
    cublasLtMatmulDesc_t product = nullptr;
    check(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), describing);
    product_.reset(product);
    // The transposes are multiplied, so the right side is cuBLAS's A.
    for (const auto& [attribute, index] :
         {std::pair{CUBLASLT_MATMUL_DESC_TRANSA, 2}, std::pair{CUBLASLT_MATMUL_DESC_TRANSB, 1}}) {
      const cublasOperation_t flag = problem.operands[index].by_column ? CUBLAS_OP_T : CUBLAS_OP_N;
      check(cublasLtMatmulDescSetAttribute(product, attribute, &flag, sizeof flag), describing);
    }
    const cublasLtEpilogue_t epilogue = problem.epilogue();
    check(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                         sizeof epilogue),
          describing);
    if (problem.bias) {
      check(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                           static_cast<const void*>(&bias), sizeof bias),
            describing);
    }
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
      const Matrices& m = problem.operands[i];
      cublasLtMatrixLayout_t layout = nullptr;
      check(cublasLtMatrixLayoutCreate(
                &layout, problem.types[i] == DataType::float16 ? CUDA_R_16F : CUDA_R_32F,
                m.by_column ? m.rows : m.columns, m.by_column ? m.columns : m.rows, m.pitch),
            describing);
      layouts_[i].reset(layout);
      check(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                             &problem.count, sizeof problem.count),
            describing);
      check(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                             &m.stride, sizeof m.stride),
            describing);
    }
  }

  cublasLtMatmulDesc_t product() const { return product_.get(); }
  cublasLtMatrixLayout_t layout(int operand) const { return layouts_[operand].get(); }

  static constexpr std::string_view describing = "describing a matrix product";

 private:
  Handle<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product_;
  std::array<Handle<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>, 3> layouts_;
};

class BlasPlan final : public Plan {
 public:
  BlasPlan(const Problem& problem, const cublasLtMatmulHeuristicResult_t& choice)
      : problem_(problem), choice_(choice) {}

  std::string name() const override { return "cuBLASLt"; }
  /// An algorithm is plain bytes, which hold for one version of the library.
  std::string save() const override {
    return {reinterpret_cast<const char*>(&choice_), sizeof choice_};
  }
  bool is_generated() const override { return false; }
  std::int64_t workspace_bytes() const override {
    return static_cast<std::int64_t>(choice_.workspaceSize);
  }

  void enqueue(const Launch& launch) const override {
    // They hold the bias's address, so they cannot be shared.
    const Descriptors d(problem_, problem_.bias ? launch.operands[3] : nullptr);
    const float one = 1;
    const float residual_weight = problem_.residual ? 1 : 0;
    void* output = launch.operands[0];
    const void* residual = problem_.residual ? launch.operands.back() : output;
    check(cublasLtMatmul(launch.libraries->blas.get(), d.product(), &one, launch.operands[2],
                         d.layout(2), launch.operands[1], d.layout(1), &residual_weight, residual,
                         d.layout(0), output, d.layout(0), &choice_.algo, launch.workspace,
                         choice_.workspaceSize, launch.stream),
          "launching a matrix product");
  }

 private:
  Problem problem_;
  cublasLtMatmulHeuristicResult_t choice_;
};

std::uint32_t alignment(const Problem& problem, int operand) {
  const Matrices& m = problem.operands[operand];
  const std::int64_t common = std::gcd(std::gcd(m.offset, m.stride), m.pitch);
  return static_cast<std::uint32_t>(
      std::gcd<std::int64_t>(common * size_of(problem.types[operand]), 256));
}

Plans blas_plans(const Problem& problem, Libraries& libraries) {
  alignas(256) static constexpr char aligned_as_a_bias = 0;
  const Descriptors d(problem, &aligned_as_a_bias);
  cublasLtMatmulPreference_t raw = nullptr;
  check(cublasLtMatmulPreferenceCreate(&raw), Descriptors::describing);
  const Handle<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference(raw);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(raw, attribute, &value, sizeof value),
          Descriptors::describing);
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{32} << 20);
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment(problem, 2));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment(problem, 1));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment(problem, 0));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment(problem, 0));

  std::array<cublasLtMatmulHeuristicResult_t, 12> choices{};
  int found = 0;
  check(cublasLtMatmulAlgoGetHeuristic(libraries.blas.get(), d.product(), d.layout(2), d.layout(1),
                                       d.layout(0), d.layout(0), raw, choices.size(),
                                       choices.data(), &found),
        "planning a matrix product");
  Plans plans;
  for (int i = 0; i < found; ++i) plans.push_back(std::make_shared<BlasPlan>(problem, choices[i]));
  return plans;
}

Plans restored_plan(const Problem& problem, const std::string& saved) {
  cublasLtMatmulHeuristicResult_t choice{};
  if (saved.size() != sizeof choice) return {};
  std::memcpy(&choice, saved.data(), sizeof choice);
  return {std::make_shared<BlasPlan>(problem, choice)};
}

}  // namespace

Recipe matmul_recipe(const graph::Program& program, const graph::Step& step, int items) {
  const auto& work = std::get<graph::MatMul>(step.work);
  const DataType type = program.buffer(work.left).type;
  Problem problem{{program.buffer(step.output).type, type, type},
                  static_cast<int>(step.output.shape[0]) * items,
                  {matrices_of(program, step.output), matrices_of(program, work.left),
                   matrices_of(program, work.right)},
                  work.bias.has_value(),
                  work.residual.has_value(),
                  work.curve};
  stack_rows(problem);

  std::string key =
      fmt::format("matmul {} {} {} {} {}", to_string(type), to_string(problem.types[0]),
                  problem.count, static_cast<int>(problem.epilogue()), problem.residual);
  for (int i = 0; i < 3; ++i) {
    const Matrices& m = problem.operands[i];
    key += fmt::format(" {},{},{},{},{},{}", m.rows, m.columns, m.by_column, m.pitch, m.stride,
                       alignment(problem, i));
  }
  std::vector<graph::View> operands = reads_of(step);
  operands.insert(operands.begin(), step.output);
  return {key, std::move(operands),
          [problem](Libraries& libraries) { return blas_plans(problem, libraries); },
          [problem](Libraries& /*unused*/, const std::string& saved) {
            return restored_plan(problem, saved);
          }};
}

}  // namespace framewell::cuda
