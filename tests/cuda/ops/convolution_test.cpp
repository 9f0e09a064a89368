#include "cuda/ops/convolution.hpp"

#include <random>

#include "core/elements.hpp"
#include "core/parallel.hpp"
#include "core/shape.hpp"
#include "cuda/gpu_test.hpp"
#include "cuda/ops/generate.hpp"
#include "cuda/ops/kernel.hpp"
#include "cuda/ops/libraries.hpp"
#include "cuda/ops/tiled/recipe.hpp"
#include "cuda/ops/tiled/shortlist.hpp"
#include "cuda/ops/tiled/source.hpp"
#include "cuda/ops/window_kernels.hpp"
#include "graph/filter.hpp"

namespace framewell::test {
namespace {

using graph::Op;
using graph::View;
namespace tiled = cuda::tiled;

/// A convolution of awkward sizes between channel slices, with one of several kinds of epilogue.
class RandomLayer {
 public:
  RandomLayer(unsigned seed, bool depthwise) : random_(seed) {
    std::int64_t inputs = seed % 8 == 1 ? 4 : 8 * pick({1, 2, 3, 5, 8, 9, 16, 25});
    std::int64_t outputs = depthwise ? inputs : 8 * pick({1, 2, 3, 4, 7, 10, 16, 33});
    std::int64_t groups = depthwise ? inputs : 1;
    if (!depthwise && seed % 8 > 5) {
      groups = pick({4, 12, 32});
      inputs = groups * pick({2, 4, 6, 40});
      outputs = groups * pick({2, 4, 24});
    }
    Shape from{pick({1, 1, 2}), inputs, 0, 0};
    Shape to{from[0], outputs, 0, 0};
    graph::Conv conv{.groups = groups};
    graph::Window& window = conv.window;
    for (int axis = 0; axis < 2; ++axis) {
      if (depthwise || seed % 4 != 0) {
        window.size[axis] = pick({1, 2, 3, 3, 3, 5});
        window.stride[axis] = pick({1, 1, 2, 3});
        window.dilation[axis] = pick({1, 1, 1, 2});
        window.before[axis] = pick({0, 1, window.size[axis] / 2});
        window.after[axis] = pick({0, 2, window.size[axis] / 2});
      }
      const std::int64_t reach = (window.size[axis] - 1) * window.dilation[axis] + 1;
      from[2 + axis] = std::max({reach, window.stride[axis], pick({1, 7, 16, 20, 45, 64})});
      const std::int64_t padded = from[2 + axis] + window.before[axis] + window.after[axis];
      to[2 + axis] = (padded - reach) / window.stride[axis] + 1;
    }
    conv.input = slice(from);
    const Shape filter{outputs, inputs / conv.groups, window.size[0], window.size[1]};
    const std::int64_t depth = element_count(filter) / outputs;
    const float bound = 3 / std::sqrt(static_cast<float>(depth));
    conv.weights = random_tensor(filter, seed, -bound, bound);
    conv.epilogue = epilogue(to, seed % 5);
    step = {"layer", slice(to), conv};
    items = static_cast<int>(pick({1, 3, 11}));
  }

  /// With its groups joined as that layer has them.
  graph::Step packed_for(const tiled::Layer& layer) {
    graph::Step packed = step;
    auto& conv = std::get<graph::Conv>(packed.work);
    join_groups(conv, conv.groups / layer.groups);
    pack_filter(program, packed, cuda::cudnn_filter_order());
    return packed;
  }

  cuda::KernelSource plain(int strip) {
    graph::Step packed = step;
    pack_filter(program, packed, cuda::generated_filter_order());
    return cuda::conv_kernel(program, packed, std::get<graph::Conv>(packed.work), strip);
  }

  graph::Program program;
  graph::Step step;
  int items = 1;

 private:
  std::int64_t pick(const Shape& choices) { return choices[random_() % choices.size()]; }

  View whole(const Shape& shape, DataType type,
             graph::Storage storage = graph::Storage::activation) {
    program.buffers.push_back({storage, type, element_count(shape), {}});
    return {static_cast<int>(program.buffers.size()) - 1, 0, shape,
            graph::strides_for(shape, graph::channels_last(4))};
  }

  View slice(const Shape& shape) {
    Shape wider = shape;
    const std::int64_t margin = pick({0, 8});
    wider[1] += 2 * margin;
    return sliced(whole(wider, DataType::float16), 1, margin, shape[1]);
  }

  graph::Expr epilogue(const Shape& shape, unsigned kind) {
    constexpr DataType real = DataType::float32;
    const auto spread = [&](const View& view) { return load(broadcast(view, shape), real); };
    const View bias = whole({1, shape[1], 1, 1}, DataType::float16, graph::Storage::constant);
    const graph::Expr sum = combine(Op::add, real, {graph::accumulator(), spread(bias)});
    switch (kind) {
      case 0:
        return combine(Op::silu, real, {sum});
      case 1:
        return combine(
            Op::maximum, real,
            {combine(Op::add, real, {sum, spread(slice(shape))}), graph::literal(0, real)});
      case 2:
        return combine(Op::multiply, real, {sum, spread(whole({shape[0], shape[1], 1, 1}, real))});
      case 3:
        return combine(Op::add, real,
                       {sum, spread(whole({shape[0], 1, shape[2], shape[3]}, real))});
      default:
        return graph::accumulator();
    }
  }

  std::mt19937 random_;
};

/// The best guess, and some at random with each of the two kinds of matrix instruction.
std::vector<tiled::Tiling> some_tilings(const tiled::Layer& layer, int items, unsigned seed,
                                        const tiled::Hardware& hardware) {
  const std::vector<tiled::Tiling> all = all_tilings(layer, hardware);
  std::vector<tiled::Tiling> chosen = shortlist(layer, all, items, 1, hardware);
  std::mt19937 random(seed);
  for (int i = 0; i < 2 && !all.empty(); ++i) chosen.push_back(all[random() % all.size()]);
  if (!chosen.empty()) chosen.back().hopper = false;
  return chosen;
}

TEST(TiledConvolution, ATilingIsRestoredFromItsNameAlone) {
  const tiled::Layer layer{64, 80, {40, 40, 3, 1, 1, 1}, {40, 40, 3, 1, 1, 1}};
  const std::vector<tiled::Tiling> all = all_tilings(layer, {});
  ASSERT_GT(all.size(), 100);
  for (const tiled::Tiling& tiling : all) ASSERT_EQ(tiled::parse_tiling(tiling.name()), tiling);
  EXPECT_EQ(tiled::parse_tiling("cuDNN"), std::nullopt);
}

TEST(TiledConvolution, CompilesForEachGeneration) {
  unsigned seed = 0;
  for (const tiled::Hardware hardware :
       {tiled::Hardware{80, 108, 164 * 1024}, {89, 58, 100 * 1024}, {}, {120, 170, 100 * 1024}}) {
    RandomLayer random(++seed, false);
    const tiled::Layer layer = layer_of(random.program, random.step, 1, hardware).value();
    const graph::Step step = random.packed_for(layer);
    const tiled::Tiling tiling = some_tilings(layer, 1, seed, hardware).at(0);
    const cuda::KernelSource source = write_source(random.program, step, layer, tiling, hardware);
    EXPECT_LT(source.shared_bytes, hardware.shared_bytes);
    EXPECT_FALSE(cuda::compile_kernel(source.text, hardware.capability).empty());
  }
}

class ConvolutionKernels : public GpuTest, public testing::WithParamInterface<unsigned> {
 protected:
  struct Outcome {
    Tensor output;  ///< The whole buffer, with what lies beside the step's slice.
    unsigned overflow = 0;
  };

  /// On the same random operands each time. `spoil` makes the whole input infinite.
  Outcome run(const RandomLayer& layer, const cuda::Recipe& recipe, const cuda::Plan& plan,
              bool spoil = false) {
    std::vector<Buffer> buffers;
    std::vector<void*> operands;
    for (const View& view : recipe.operands) {
      const graph::Buffer& buffer = layer.program.buffer(view);
      const Shape shape{buffer.elements * (buffer.in_arena() ? layer.items : 1)};
      Tensor values = buffer.constant;
      if (spoil && view.buffer == std::get<graph::Conv>(layer.step.work).input.buffer) {
        values = tensor_of(buffer.type, shape, std::vector<float>(shape[0], INFINITY));
      } else if (values.bytes().empty()) {
        values = random_tensor(shape, view.buffer, -1, 1, buffer.type);
      }
      buffers.push_back(upload(std::vector(values.bytes().begin(), values.bytes().end())));
      operands.push_back(buffers.back().data() + view.offset * size_of(buffer.type));
    }
    const Buffer flag = upload(std::vector{0U});
    plan.enqueue({cuda::native(*stream), layer.items * recipe.parts, operands, nullptr, nullptr,
                  reinterpret_cast<unsigned*>(flag.data())});
    const Buffer& output = buffers.front();
    return {Tensor::make(DataType::float16, {output.size() / 2},
                         [&](std::span<std::byte> to) {
                           stream->copy(to.data(), output.data(), output.size());
                           stream->finish();
                         }),
            download<unsigned>(flag).front()};
  }

  /// With the first.
  cuda::Plans expect_agreement(const RandomLayer& layer, const std::vector<cuda::Recipe>& recipes) {
    cuda::Plans plans(recipes.size());
    parallel_for(recipes.size(), [&](std::size_t i) {
      cuda::Libraries unused;
      plans[i] = recipes[i].build(unused).at(0);
    });
    const Tensor expected = run(layer, recipes[0], *plans[0]).output;
    for (std::size_t i = 1; i < recipes.size(); ++i) {
      const Outcome outcome = run(layer, recipes[i], *plans[i]);
      EXPECT_LE(relative_error(outcome.output, expected), 2e-4) << i << ' ' << plans[i]->name();
      EXPECT_EQ(outcome.overflow, 0);
    }
    return plans;
  }
};

TEST_P(ConvolutionKernels, TiledOnesAgreeWithThePlainOneAndReportOverflow) {
  const tiled::Hardware hardware = tiled::Hardware::of(gpu->properties());
  if (hardware.capability < 80) GTEST_SKIP() << "tiled kernels need compute capability 8.0";
  RandomLayer random(GetParam(), false);
  std::vector<cuda::Recipe> recipes{kernel_recipe(random.plain(1), hardware.capability)};
  const tiled::Layer layer = layer_of(random.program, random.step, random.items, hardware).value();
  const graph::Step step = random.packed_for(layer);
  // As if on a small GPU, so that each block goes on to further tiles.
  tiled::Hardware small = hardware;
  if (GetParam() % 3 != 0) small.processors = 2;
  for (const tiled::Tiling& tiling : some_tilings(layer, random.items, GetParam(), hardware)) {
    recipes.push_back(tiled::recipe(random.program, step, layer, tiling, small));
  }
  ASSERT_GT(recipes.size(), 1);
  const cuda::Plans plans = expect_agreement(random, recipes);
  EXPECT_EQ(run(random, recipes[1], *plans[1], true).overflow, 1);
}

TEST_P(ConvolutionKernels, DepthwiseStripsAgreeWithSinglePixels) {
  RandomLayer random(GetParam(), true);
  const int capability = tiled::Hardware::of(gpu->properties()).capability;
  expect_agreement(random,
                   {kernel_recipe(random.plain(1), capability),
                    kernel_recipe(random.plain(2 + static_cast<int>(GetParam() % 7)), capability)});
}

INSTANTIATE_TEST_SUITE_P(Cuda, ConvolutionKernels, testing::Range(0U, 40U));

}  // namespace
}  // namespace framewell::test
