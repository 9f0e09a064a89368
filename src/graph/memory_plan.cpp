#include "graph/memory_plan.hpp"

#include <algorithm>

#include "core/shape.hpp"

namespace framewell::graph {
namespace {

struct Life {
  int buffer = 0;
  std::int64_t bytes = 0;
  std::int64_t first = 0;
  std::int64_t last = -1;
  std::int64_t offset = 0;
};

std::vector<Life> find_lives(const Program& program, int items) {
  std::vector<Life> lives(program.buffers.size());
  const auto touch = [&](const View& view, std::int64_t time) {
    const Buffer& buffer = program.buffer(view);
    Life& life = lives[view.buffer];
    if (!buffer.in_arena()) return;
    if (life.last < 0) {
      life = {view.buffer, round_up(buffer.elements * size_of(buffer.type) * items, 256), time};
    }
    life.last = time;
  };
  std::int64_t time = 0;
  for (const Step& entry : program.entries) touch(entry.output, time);
  for (const Step& step : program.steps) {
    touch(step.output, ++time);
    for (const View& view : reads_of(step)) touch(view, time);
  }
  for (const View& output : program.outputs) touch(output, time + 1);
  std::erase_if(lives, [](const Life& life) { return life.last < 0; });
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
      if (other.last < life.first || other.first > life.last) continue;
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
