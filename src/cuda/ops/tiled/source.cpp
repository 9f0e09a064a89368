#include "cuda/ops/tiled/source.hpp"

#include <fmt/format.h>

#include "cuda/ops/formulas.hpp"
#include "cuda/ops/quick_formulas.hpp"
#include "cuda/ops/tiled/kernel_text.hpp"

namespace framewell::cuda::tiled {
namespace {

using graph::Op;
using graph::View;

std::int64_t pitch_of(const graph::Program& program, const View& view) {
  return program.buffer(view).item_stride() / (view.shape[0] * view.shape[2] * view.shape[3]);
}

std::string constants_of(const Axis& axis, char name) {
  return fmt::format(
      "constexpr int {0}_INPUT = {1}, {0}_OUTPUT = {2}, {0}_TAPS = {3}, {0}_STRIDE = {4}, "
      "{0}_DILATION = {5}, {0}_PAD = {6}, {0}_SKIP = {7};\n",
      name, axis.input, axis.output, axis.taps, axis.stride, axis.dilation, axis.pad, axis.skip);
}

/// The instruction names each of its registers, so it is written for each width.
std::string group_product(int outputs) {
  const int sums = outputs / 2;
  std::vector<std::string> places;
  std::vector<std::string> registers;
  for (int i = 0; i < sums; ++i) {
    places.push_back(fmt::format("%{}", i));
    registers.push_back(fmt::format("\"+f\"(sum[{}])", i));
  }
  return fmt::format(
      R"cuda(INLINE void multiply_group(float (&sum)[{}], const unsigned (&a)[4], Uint64 b) {{
asm volatile("wgmma.mma_async.sync.aligned.m64n{}k16.f32.f16.f16 {{{}}}, "
             "{{%{}, %{}, %{}, %{}}}, %{}, 1, 1, 1, 0;"
             : {} : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}}
)cuda",
      sums, outputs, fmt::join(places, ", "), sums, sums + 1, sums + 2, sums + 3, sums + 4,
      fmt::join(registers, ", "));
}

/// Writes the epilogue for N neighbouring channels of one pixel, and gathers its operands.
class EpilogueWriter {
 public:
  EpilogueWriter(const graph::Program& program, const graph::Step& step,
                 std::vector<View>& operands)
      : program_(program), shape_(step.output.shape), operands_(operands) {}

  std::string write(const graph::Expr& expr, const View* residual) {
    std::string text;
    for (int index = 0; index <= expr.root(); ++index) {
      const graph::Term& term = expr.terms[index];
      const std::string name = fmt::format("t{}", index);
      std::vector<std::string> args;
      args.reserve(term.args.size());
      for (const int arg : term.args) args.push_back(fmt::format("t{}[l]", arg));
      text += fmt::format("{} {}[N];\n", type_name(term.type), name);
      if (term.reads() && &term.view != residual) {
        text += read(term, name, args);
      } else {
        text += fmt::format("LANES(N) {}[l] = {};\n", name,
                            term.reads()                 ? "residual[l]"
                            : term.op == Op::accumulator ? "sum[l]"
                                                         : quick_formula(term, args));
      }
    }
    return text + fmt::format("LANES(N) result[l] = t{}[l];\n", expr.root());
  }

  std::string pointer(const View& view) {
    operands_.push_back(view);
    return fmt::format("p{}", operands_.size() - 1);
  }

 private:
  std::string read(const graph::Term& term, const std::string& name,
                   const std::vector<std::string>& indices) {
    const View& view = term.view;
    const std::int64_t item_stride = program_.buffer(view).item_stride();
    std::string place = fmt::format("{} + channel * {}LL", pointer(view), view.strides[1]);
    bool packed = view.strides[1] == 1 && view.offset % unit_channels == 0;
    std::int64_t below = 1;
    for (const int axis : {3, 2, 0}) {
      if (shape_[axis] > 1 && view.strides[axis] != 0) {
        place +=
            fmt::format(" + pixel / {}u % {}u * {}LL", below, shape_[axis], view.strides[axis]);
        packed = packed && view.strides[axis] % unit_channels == 0;
      }
      below *= shape_[axis];
    }
    if (item_stride != 0) place += fmt::format(" + pixel / {}u * {}LL", below, item_stride);
    if (indices.empty()) {
      return fmt::format("fetch<{}, {}>({}, {});\n", view.strides[1],
                         packed && item_stride % unit_channels == 0, name, place);
    }
    for (std::size_t i = 0; i < indices.size(); ++i) {
      place +=
          fmt::format(" + inside({}, {}) * {}", indices[i], view.shape[4 + i], view.strides[4 + i]);
    }
    return fmt::format("LANES(N) {}[l] = {}(({})[l * {}]);\n", name, type_name(term.type), place,
                       view.strides[1]);
  }

  const graph::Program& program_;
  const Shape& shape_;
  std::vector<View>& operands_;
};

std::string declare_operands(const graph::Program& program, const std::vector<View>& operands) {
  std::string parameters = "Half* p0, const Half* p1, const Half* __restrict__ p2";
  std::string arguments = "p0, p1, p2";
  for (std::size_t i = 3; i < operands.size(); ++i) {
    const graph::Buffer& buffer = program.buffer(operands[i]);
    parameters += fmt::format(", const {}* {}p{}", type_name(buffer.type),
                              buffer.in_arena() ? "" : "__restrict__ ", i);
    arguments += fmt::format(", p{}", i);
  }
  return fmt::format("#define PARAMETERS {}\n#define ARGUMENTS {}\n", parameters, arguments);
}

}  // namespace

KernelSource write_source(const graph::Program& program, const graph::Step& step,
                          const Layer& layer, const Tiling& tiling, const Hardware& hardware) {
  const auto& conv = std::get<graph::Conv>(step.work);
  const Footprint footprint(layer, tiling, hardware);
  KernelSource source{.text = std::string(instructions_text) + std::string(quick_functions),
                      .operands = {step.output, conv.input, conv.filter},
                      .threads = tiling.threads(),
                      .shared_bytes = static_cast<int>(footprint.shared_bytes)};
  std::string& text = source.text;
  text += constants_of(layer.y, 'Y') + constants_of(layer.x, 'X');
  const std::initializer_list<std::pair<const char*, std::int64_t>> constants{
      {"INPUTS", layer.inputs},
      {"OUTPUTS", layer.outputs},
      {"GROUP_OUTPUTS", layer.outputs / layer.groups},
      {"INPUT_PITCH", pitch_of(program, conv.input)},
      {"OUTPUT_PITCH", pitch_of(program, step.output)},
      {"PERIOD", layer.period()},
      {"TILE_OUTPUTS", tiling.outputs},
      {"TILE_HEIGHT", tiling.height()},
      {"TILE_WIDTH", tiling.width},
      {"STRIPS", tiling.strips},
      {"GROUPS", tiling.groups},
      {"TEAMS", tiling.teams},
      {"UNITS", tiling.units},
      {"STAGES", tiling.stages},
      {"RESIDENT", tiling.resident},
      {"CHUNKS", footprint.chunks},
      {"STEPS", footprint.steps},
      {"PATCH_HEIGHT", footprint.patch_height},
      {"PATCH_WIDTH", footprint.patch_width},
      {"PATCH_BYTES", footprint.patch_bytes},
      {"FILTER_BYTES", footprint.filter_bytes},
      {"BLOCKS", footprint.blocks}};
  for (const auto& [name, value] : constants) {
    text += fmt::format("constexpr int {} = {};\n", name, value);
  }
  if (tiling.hopper) text += "#define HOPPER 1\n" + group_product(tiling.outputs);

  EpilogueWriter writer(program, step, source.operands);
  const View* residual = residual_of(program, conv.epilogue);
  if (residual != nullptr) {
    text += fmt::format("#define RESIDUAL {}\nconstexpr int RESIDUAL_PITCH = {};\n",
                        writer.pointer(*residual), pitch_of(program, *residual));
  }
  const std::string epilogue = writer.write(conv.epilogue, residual);
  text += declare_operands(program, source.operands);
  text += fmt::format(
      "template <int N> INLINE void epilogue(PARAMETERS, unsigned pixel, unsigned channel, const "
      "float (&sum)[N], const float (&residual)[N], float (&result)[N]) {{\n{}}}\n{}",
      epilogue, kernel_text);
  return source;
}

}  // namespace framewell::cuda::tiled
