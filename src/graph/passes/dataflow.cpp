#include "graph/passes/dataflow.hpp"

#include <map>

namespace framewell::graph {

Dataflow::Dataflow(Program& program) : program_(program), places_(program.steps.size()) {
  for (std::size_t index = 0; index < size(); ++index) {
    places_[index] = static_cast<std::int64_t>(index);
    note(index);
  }
}

const Dataflow::Steps& Dataflow::at(const std::vector<Steps>& table, std::size_t buffer) {
  static const Steps none;
  return buffer < table.size() ? table[buffer] : none;
}

std::vector<std::size_t> Dataflow::next_readers(int buffer, std::size_t index) const {
  constexpr std::size_t most = 32;
  const Steps& all = readers(buffer);
  std::vector<std::size_t> next;
  for (auto at = all.upper_bound(index); at != all.end() && next.size() < most; ++at) {
    next.push_back(*at);
  }
  return next;
}

void Dataflow::note(std::size_t index) {
  readers_.resize(program_.buffers.size());
  writers_.resize(program_.buffers.size());
  Step& step = program_.steps[index];
  writers_[step.output.buffer].insert(index);
  for_each_read(step, [&](const View& view) { readers_[view.buffer].insert(index); });
}

bool Dataflow::owns_output(std::size_t index) const {
  const View& output = program_.steps[index].output;
  return !erased(index) && program_.buffer(output).storage == Storage::activation &&
         writers_[output.buffer].size() == 1;
}

std::optional<std::size_t> Dataflow::only_reader(std::size_t index) const {
  if (!owns_output(index)) return {};
  const Steps& steps = readers_[program_.steps[index].output.buffer];
  return steps.size() == 1 ? std::optional(*steps.begin()) : std::nullopt;
}

void Dataflow::replace(std::size_t index, Step step) {
  const std::int64_t place = places_[index];
  erase(index);
  places_[index] = place;
  program_.steps[index] = std::move(step);
  note(index);
}

void Dataflow::erase(std::size_t index) {
  Step& step = program_.steps[index];
  writers_[step.output.buffer].erase(index);
  for_each_read(step, [&](const View& view) { readers_[view.buffer].erase(index); });
  places_[index] = -1;
}

void Dataflow::insert(std::size_t index, Step step) {
  places_.push_back(places_[index]);
  program_.steps.push_back(std::move(step));
  note(size() - 1);
}

void Dataflow::finish() {
  std::multimap<std::int64_t, Step> kept;
  for (std::size_t index = 0; index < size(); ++index) {
    if (!erased(index)) kept.emplace(places_[index], std::move(program_.steps[index]));
  }
  program_.steps.clear();
  for (auto& entry : kept) program_.steps.push_back(std::move(entry.second));
}

}  // namespace framewell::graph
