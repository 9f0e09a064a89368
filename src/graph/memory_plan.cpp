#include "graph/memory_plan.hpp"

#include <algorithm>
#include <limits>

#include "core/shape.hpp"
#include "graph/branches.hpp"

namespace framewell::graph {
namespace {

struct Life {
  int buffer = -1;
  std::int64_t bytes = 0;
  Progress before{};  ///< What has ended before any step touches it.
  Progress last{};    ///< The last steps that touch it.
  std::int64_t offset = 0;

  bool precedes(const Life& other) const {
    return std::equal(last.begin(), last.end(), other.before.begin(), std::less_equal<>());
  }
};

std::vector<Life> find_lives(const Program& program, int items) {
  constexpr int never = std::numeric_limits<int>::max();
  std::vector<Life> lives(program.buffers.size());
  const auto life_of = [&](const View& view) -> Life& {
    const Buffer& buffer = program.buffer(view);
    Life& life = lives[view.buffer];
    if (life.buffer < 0 && buffer.in_arena()) {
      life = {view.buffer, round_up(buffer.elements * size_of(buffer.type) * items, 256)};
      life.before.fill(never - 1);
      life.last.fill(-1);
    }
    return life;
  };
  const std::vector<Turn> turns = find_branches(program);
  for (int index = 0; index < std::ssize(turns); ++index) {
    const Turn& turn = turns[index];
    std::vector<View> views = reads_of(program.steps[index]);
    views.push_back(program.steps[index].output);
    for (const View& view : views) {
      Life& life = life_of(view);
      life.last[turn.lane] = index;
      for (int lane = 0; lane < most_lanes; ++lane) {
        life.before[lane] = std::min(life.before[lane], turn.done[lane]);
      }
    }
  }
  // Even an input that no step reads is written, so it is apart from the other inputs.
  for (const Step& entry : program.entries) life_of(entry.output).before.fill(-2);
  for (const View& output : program.outputs) life_of(output).last.fill(never);
  std::erase_if(lives, [](const Life& life) { return life.buffer < 0; });
  return lives;
}

}  // namespace

MemoryPlan plan_memory(const Program& program, int items) {
  std::vector<Life> lives = find_lives(program, items);
  std::stable_sort(lives.begin(), lives.end(),
                   [](const Life& a, const Life& b) { return a.bytes > b.bytes; });

  // Largest first, each into the lowest gap that is free for all of its life.
  MemoryPlan plan{std::vector<std::int64_t>(program.buffers.size(), -1), 0};
  std::vector<Life> placed;  // By rising offset.
  for (Life life : lives) {
    for (const Life& other : placed) {
      if (other.precedes(life) || life.precedes(other)) continue;
      if (life.offset + life.bytes <= other.offset) break;
      life.offset = std::max(life.offset, other.offset + other.bytes);
    }
    plan.offsets[life.buffer] = life.offset;
    plan.bytes = std::max(plan.bytes, life.offset + life.bytes);
    const auto place = std::partition_point(placed.begin(), placed.end(), [&](const Life& other) {
      return other.offset < life.offset;
    });
    placed.insert(place, life);
  }
  return plan;
}

}  // namespace framewell::graph
