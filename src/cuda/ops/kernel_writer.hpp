#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "graph/program.hpp"

namespace framewell::cuda {

inline constexpr int block_threads = 256;

/// A kernel named `step` for any count of items: blockIdx.y is the item. It calls `await_inputs`
/// before it touches the arena, and has no `__restrict__` pointer into it. Its `watch` sees each
/// float16 that `evaluate` loads from the arena or `store` stores, as libraries report no overflow.
struct KernelSource {
  std::string text;
  std::vector<graph::View> operands;  ///< Its parameters, the output first.
  std::int64_t blocks = 0;            ///< For each item.
  int threads = block_threads;
  int shared_bytes = 0;  ///< Of `extern __shared__` memory.
};

/// One loop of a kernel. It may stand for several of the step's axes, of which `axis` is innermost.
struct Loop {
  int axis = 0;
  std::int64_t size = 1;
  unsigned axes = 0;  ///< A bit for each.
};

/// Writes the CUDA source of a step, with every size and stride as a literal. A thread works on a
/// few neighbouring elements, its lanes, so that it loads and stores whole vectors.
class KernelWriter {
 public:
  /// The loops are the step's axes in this order, outermost first.
  KernelWriter(const graph::Program& program, const graph::View& output, std::vector<Loop> loops);

  const std::vector<Loop>& loops() const { return loops_; }
  /// Lanes run along the innermost loop.
  int lanes() const { return lanes_; }
  void limit_lanes(std::int64_t multiple);

  template <typename... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    body_ += fmt::format(text, std::forward<Args>(args)...) + '\n';
  }

  /// How many threads cover these loops.
  std::int64_t threads(const std::vector<Loop>& loops) const;
  /// Declares `i<axis>` for each loop, from a flat index in which the last loop runs fastest.
  void decode(const std::string& index, const std::vector<Loop>& loops);
  /// Decodes the thread's own index, and ends the threads past the last.
  void decode_thread(const std::vector<Loop>& loops);

  /// The parameter that points at a view.
  std::string pointer(const graph::View& view);
  /// The same, moved to the loops' position.
  std::string address(const graph::View& view);
  std::string output_address() { return address(operands_.front()); }
  /// The template arguments of `fetch` and `put`, for lanes `stride` apart in this view.
  std::string access(const graph::View& view, std::int64_t stride) const;

  /// Works an expression out into an array of lanes, and returns its name. The accumulator is
  /// `sum`.
  std::string evaluate(const graph::Expr& expr);
  /// The same, where `given` may name an array that already holds a term.
  using Given = std::function<std::string(const graph::Term&)>;
  std::string evaluate(const graph::Expr& expr, const Given& given);
  void store(const std::string& lanes);
  /// Limits its registers, so that a processor holds this many blocks at once.
  void leave_room_for(int blocks) { bounds_ = fmt::format(", {}", blocks); }
  KernelSource finish(std::int64_t blocks) const;
  /// With blocks of another size, and with source that stands before the kernel.
  KernelSource finish(std::int64_t blocks, int threads, std::string_view library = {}) const;
  /// With a thread for each step of the loops.
  KernelSource finish() const;

 private:
  std::int64_t lane_stride(const graph::View& view) const;
  void watch(const graph::View& view, const std::string& lanes);
  void write_lookup(const graph::Term& term, const std::string& name, bool uniform);

  const graph::Program& program_;
  std::vector<Loop> loops_;
  int lanes_ = 8;
  std::vector<graph::View> operands_;
  std::string body_;
  std::string bounds_;
};

/// Axes in the given order, without those of side 1, and joined wherever all the views allow.
std::vector<Loop> merged_loops(const Shape& shape, const graph::AxisOrder& order,
                               const std::vector<graph::View>& views);

}  // namespace framewell::cuda
