#include "graph/branches.hpp"

#include <random>
#include <set>

#include "core/shape.hpp"
#include "graph/cases.hpp"
#include "graph/lower.hpp"
#include "graph/memory_plan.hpp"
#include "support/support.hpp"

namespace framewell::test {
namespace {

using graph::View;

graph::Program program_of(const ModelBuilder& m) {
  const TempFolder folder;
  const graph::Graph model = graph::import_onnx(m.save(folder.path() / "model.onnx"));
  graph::Program program = lower(model, input_shapes(model), Precision::float16);
  optimize(program);
  return program;
}

/// By the edges alone, as a CUDA graph has them.
std::vector<std::set<int>> ancestors_of(const std::vector<graph::Turn>& turns) {
  std::vector<std::set<int>> all;
  for (const graph::Turn& turn : turns) {
    std::set<int> ancestors(turn.after.begin(), turn.after.end());
    for (const int step : turn.after) ancestors.insert(all[step].begin(), all[step].end());
    all.push_back(ancestors);
  }
  return all;
}

std::set<std::int64_t> places_of(const View& view, std::int64_t base = 0, std::int64_t size = 1) {
  std::set<std::int64_t> places;
  for_each_offset(view.shape, view.strides, [&](std::int64_t offset) {
    for (std::int64_t byte = 0; byte < size; ++byte) {
      places.insert(base + (view.offset + offset) * size + byte);
    }
  });
  return places;
}

bool meet(const std::set<std::int64_t>& a, const std::set<std::int64_t>& b) {
  return std::any_of(a.begin(), a.end(), [&](std::int64_t place) { return b.contains(place); });
}

/// More branches than there are lanes, which write into one concatenation.
ModelBuilder fan(int branches) {
  ModelBuilder m;
  const auto x = m.conv(m.input("x", {1, 8, 3, 3}), 8, 8, 1);
  std::vector<std::string> ends;
  ends.reserve(branches);
  for (int i = 0; i < branches; ++i) {
    ends.push_back(m.conv(m.node("Relu", {m.conv(x, 8, 8, 2 * i + 1)}), 8, 8, 1));
  }
  m.output("y", m.conv(m.node("Concat", ends, {{"axis", 1}}), 8 * branches, 8, 1));
  return m;
}

/// More parts than are compared one by one, each made from an earlier one.
ModelBuilder tree() {
  ModelBuilder m;
  std::vector<std::string> parts{m.node("Softmax", {m.input("x", {1, 4})})};
  for (int i = 0; i < 100; ++i) parts.push_back(m.node("Softmax", {parts[i / 3]}));
  m.output("y", m.node("Softmax", {m.node("Concat", parts, {{"axis", 0}})}, {{"axis", 0}}));
  return m;
}

TEST(Branches, WritersOfOneConcatenationRunSideBySide) {
  const std::vector<graph::Turn> turns = find_branches(program_of(fan(3)));
  ASSERT_EQ(turns.size(), 9);
  for (int branch = 1; branch <= 3; ++branch) {
    EXPECT_EQ(turns[branch].after, std::vector{0});
    EXPECT_EQ(turns[branch + 3].after, std::vector{branch});
  }
  EXPECT_EQ(turns[7].after, (std::vector{6, 5, 4}));
}

TEST(Branches, StepsThatMayRunAtOnceShareNoWrittenByteAndNoLane) {
  std::vector<ModelBuilder> models{fan(3), fan(12), tree()};
  for (const Case& each : operator_cases()) models.push_back(each.model());
  for (const ModelBuilder& model : models) {
    const graph::Program program = program_of(model);
    const std::vector<graph::Turn> turns = find_branches(program);
    const std::vector<std::set<int>> ancestors = ancestors_of(turns);
    const graph::MemoryPlan plan = plan_memory(program, 1);
    const auto bytes_of = [&](const View& view) {
      return places_of(view, plan.offsets[view.buffer], size_of(program.buffer(view).type));
    };
    const auto clash = [&](const View& written, const View& other) {
      if (!program.buffer(other).in_arena()) return false;
      if (written.buffer == other.buffer) return meet(bytes_of(written), bytes_of(other));
      const auto end_of = [&](const View& view) {
        const graph::Buffer& buffer = program.buffer(view);
        return plan.offsets[view.buffer] + buffer.elements * size_of(buffer.type);
      };
      return plan.offsets[written.buffer] < end_of(other) &&
             plan.offsets[other.buffer] < end_of(written);
    };
    for (int a = 0; a < std::ssize(turns); ++a) {
      for (int b = 0; b < std::ssize(turns); ++b) {
        if (a == b || ancestors[a].contains(b) || ancestors[b].contains(a)) continue;
        const View& written = program.steps[a].output;
        ASSERT_NE(turns[a].lane, turns[b].lane);
        ASSERT_FALSE(clash(written, program.steps[b].output));
        for (const View& read : reads_of(program.steps[b])) ASSERT_FALSE(clash(written, read));
      }
    }
  }
}

TEST(Branches, ViewsWithAnElementInCommonMayOverlap) {
  std::mt19937 random(1);
  const auto part = [&] {
    const Shape shape = random() % 2 == 0 ? Shape{4, 3, 6} : Shape{2, 9, 4};
    View view{0, 0, shape, dense_strides(shape)};
    for (int axis = 0; axis < 3; ++axis) {
      const auto first = static_cast<std::int64_t>(random() % shape[axis]);
      const std::int64_t step = std::array{1, 1, 2, -1}[random() % 4];
      const std::int64_t room = step > 0 ? divide_up(shape[axis] - first, step) : first + 1;
      view = sliced(view, axis, first, 1 + static_cast<std::int64_t>(random() % room), step);
    }
    return view;
  };
  int apart = 0;
  for (int round = 0; round < 3000; ++round) {
    const View a = part();
    const View b = part();
    if (may_overlap(a, b)) continue;
    ++apart;
    ASSERT_FALSE(meet(places_of(a), places_of(b))) << round;
  }
  EXPECT_GT(apart, 1000);
}

}  // namespace
}  // namespace framewell::test
