#include <algorithm>

#include "core/shape.hpp"
#include "graph/passes/calculation.hpp"
#include "graph/passes/dataflow.hpp"
#include "graph/passes/fusion.hpp"

namespace framewell::graph {
namespace {

/// As in finding where a maximum lies. Worked out twice, a number may round differently.
bool matches_floats(Calculation& work) {
  bool found = false;
  work.for_each_expr([&](const Expr& expr) {
    for (const Term& term : expr.terms) {
      if (term.op != Op::equal || term.args[0] == term.args[1]) continue;
      found |=
          is_float(expr.terms[term.args[0]].type) && expr.terms[term.args[1]].op != Op::literal;
    }
  });
  return found;
}

/// The reader with the map's arithmetic in the place of its loads.
std::optional<Step> with_map_inlined(const Step& map, const Step& reader, Calculation work) {
  const auto loads = work.loads_of(map.output.buffer);
  if (!loads || (!expr_of(map)->plain_view() && matches_floats(work))) return {};
  for (const View& view : *loads) {
    const std::optional<Expr> expr = translated(view, map.output, *expr_of(map));
    if (!expr) return {};
    work.replace_load(view, *expr);
  }
  return work.fits() ? std::optional(work.as_step(reader.name)) : std::nullopt;
}

/// How many elements of a buffer its readers load in all. Nothing unless they are calculations.
std::optional<std::int64_t> loads_from(const Dataflow& flow, int buffer) {
  std::int64_t count = 0;
  for (const std::size_t reader : flow.readers(buffer)) {
    const auto work = Calculation::of(flow[reader]);
    const auto loads = work ? work->loads_of(buffer) : std::nullopt;
    if (!loads) return {};
    count += std::ssize(*loads) * element_count(work->rows.shape);
  }
  return count;
}

void inline_map(Dataflow& flow, std::size_t index) {
  const Step& map = flow[index];
  const std::optional<std::int64_t> loads = loads_from(flow, map.output.buffer);
  if (!loads || (*loads > element_count(map.output.shape) && !expr_of(map)->plain_view())) return;
  std::vector<std::pair<std::size_t, Step>> changed;
  for (const std::size_t reader : flow.readers(map.output.buffer)) {
    const auto work = Calculation::of(flow[reader]);
    auto step = work ? with_map_inlined(map, flow[reader], *work) : std::nullopt;
    if (!step) return;
    changed.emplace_back(reader, std::move(*step));
  }
  for (auto& [reader, step] : changed) flow.replace(reader, std::move(step));
  flow.erase(index);
}

/// How far from `first` along an axis a view stays within another.
std::int64_t reach(const View& view, int axis, std::int64_t first, const View& within) {
  std::int64_t low = 0;
  std::int64_t high = view.shape[axis] - first;
  while (low < high) {
    const std::int64_t count = (low + high + 1) / 2;
    if (translated(sliced(view, axis, first, count), within, within)) {
      low = count;
    } else {
      high = count - 1;
    }
  }
  return low;
}

/// The reader cut along an axis into steps that each read one part. None where it cannot be.
std::vector<Step> cut_along(const Dataflow& flow, const Step& reader, const Calculation& work,
                            const View& read, int axis) {
  std::vector<Step> pieces;
  for (std::int64_t first = 0; first < read.shape[axis];) {
    std::int64_t count = 0;
    for (const std::size_t part : flow.writers(read.buffer)) {
      count = reach(read, axis, first, flow[part].output);
      if (count == 0) continue;
      auto piece = with_map_inlined(flow[part], reader, work.sliced(axis, first, count));
      if (!piece) return {};
      pieces.push_back(std::move(*piece));
      break;
    }
    if (count == 0 || pieces.size() > flow.writers(read.buffer).size()) return {};
    first += count;
  }
  return pieces;
}

std::vector<Step> cut_at_parts(const Dataflow& flow, const Step& reader, int buffer) {
  const auto work = Calculation::of(reader);
  const auto loads = work ? work->loads_of(buffer) : std::nullopt;
  if (!loads || loads->size() != 1) return {};
  for (int axis = 0; axis < reader.output.rank(); ++axis) {
    if (work->rows.kept[axis] == 1) continue;
    std::vector<Step> pieces = cut_along(flow, reader, *work, loads->front(), axis);
    if (!pieces.empty()) return pieces;
  }
  return {};
}

void split_join(const Program& program, Dataflow& flow, int buffer) {
  constexpr std::size_t most_parts = 8;
  const Dataflow::Steps parts = flow.writers(buffer);
  // A part that is made from another needs that one to be stored.
  const auto stands_alone = [&](std::size_t part) {
    return flow.find<Map>(part) != nullptr && !flow.readers(buffer).contains(part);
  };
  if (parts.size() < 2 || parts.size() > most_parts) return;
  if (!std::all_of(parts.begin(), parts.end(), stands_alone)) return;
  const std::optional<std::int64_t> loads = loads_from(flow, buffer);
  if (!loads || *loads > program.buffers[buffer].elements) return;

  const Dataflow::Steps readers = flow.readers(buffer);
  std::vector<std::pair<std::size_t, Step>> pieces;
  for (const std::size_t reader : readers) {
    std::vector<Step> cut = cut_at_parts(flow, flow[reader], buffer);
    if (cut.empty()) return;
    for (Step& piece : cut) pieces.emplace_back(reader, std::move(piece));
  }
  // A trip through memory is worth a launch or two more, as the pieces can run side by side.
  if (pieces.size() > parts.size() + readers.size() + 2) return;
  for (auto& [reader, piece] : pieces) flow.insert(reader, std::move(piece));
  for (const std::size_t reader : readers) flow.erase(reader);
  for (const std::size_t part : parts) flow.erase(part);
}

}  // namespace

void inline_maps(Program& program) {
  Dataflow flow(program);
  for (std::size_t index = 0; index < flow.size(); ++index) {
    if (flow.find<Map>(index) != nullptr && flow.owns_output(index)) inline_map(flow, index);
  }
  flow.finish();
}

void split_joins(Program& program) {
  Dataflow flow(program);
  for (int buffer = 0; buffer < std::ssize(program.buffers); ++buffer) {
    if (program.buffers[buffer].storage == Storage::activation) split_join(program, flow, buffer);
  }
  flow.finish();
}

}  // namespace framewell::graph
