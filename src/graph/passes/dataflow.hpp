#pragma once

#include <optional>
#include <set>
#include <vector>

#include "graph/program.hpp"

namespace framewell::graph {

/// Edits a program's steps, and keeps track of who reads and writes each buffer. A step keeps its
/// index until `finish`. No element is written twice, so a read may always move later.
class Dataflow {
 public:
  using Steps = std::set<std::size_t>;

  explicit Dataflow(Program& program);

  std::size_t size() const { return program_.steps.size(); }
  const Step& operator[](std::size_t index) const { return program_.steps[index]; }
  /// Null for a step of another kind, or an erased one.
  template <typename Work>
  const Work* find(std::size_t index) const {
    return erased(index) ? nullptr : std::get_if<Work>(&program_.steps[index].work);
  }
  bool erased(std::size_t index) const { return places_[index] < 0; }

  /// These two hold only until the next edit.
  const Steps& readers(int buffer) const { return at(readers_, buffer); }
  const Steps& writers(int buffer) const { return at(writers_, buffer); }
  /// Those that follow a step, but so few that a search for its siblings takes a constant time.
  std::vector<std::size_t> next_readers(int buffer, std::size_t index) const;
  /// Whether the step alone writes its buffer, which only other steps read.
  bool owns_output(std::size_t index) const;
  /// The one step that reads what this one owns.
  std::optional<std::size_t> only_reader(std::size_t index) const;

  void replace(std::size_t index, Step step);
  void erase(std::size_t index);
  /// The step will run beside the one at `index`.
  void insert(std::size_t index, Step step);
  void finish();

 private:
  static const Steps& at(const std::vector<Steps>& table, std::size_t buffer);
  void note(std::size_t index);

  Program& program_;
  std::vector<Steps> readers_;
  std::vector<Steps> writers_;
  std::vector<std::int64_t> places_;  ///< In the order of running; -1 once erased.
};

}  // namespace framewell::graph
