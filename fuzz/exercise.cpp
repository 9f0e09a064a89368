#include "fuzz/exercise.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "graph/analysis.hpp"
#include "graph/describe.hpp"
#include "graph/lower.hpp"
#include "graph/memory_plan.hpp"

namespace framewell::fuzz {
namespace {

namespace fs = std::filesystem;

/// Holds the model, and a file that its external data can name.
struct Scratch {
  Scratch() {
    fs::create_directory(path);
    std::ofstream(path / "weights") << std::string(4096, '\1');
  }
  ~Scratch() { fs::remove_all(path); }

  fs::path path = fs::temp_directory_path() / fmt::format("framewell-fuzz-{}", getpid());
};

void check_within_buffer(const graph::Program& program, const graph::Step& step,
                         const graph::View& view) {
  if (std::ranges::count(view.shape, 0) > 0) return;
  std::int64_t first = view.offset;
  std::int64_t last = view.offset;
  for (int axis = 0; axis < view.rank(); ++axis) {
    (view.strides.at(axis) < 0 ? first : last) += view.strides[axis] * (view.shape[axis] - 1);
  }
  const std::int64_t size = program.buffers.at(view.buffer).elements;
  if (first >= 0 && last < size) return;
  fail(ErrorCode::internal, "{} reaches elements {} to {} of {}", describe(step), first, last,
       size);
}

void check_program(const graph::Program& program) {
  for (const auto* steps : {&program.entries, &program.steps}) {
    for (const graph::Step& step : *steps) {
      if (std::ranges::count(step.output.shape, 0) > 0) continue;
      check_within_buffer(program, step, step.output);
      for (const graph::View& view : reads_of(step)) check_within_buffer(program, step, view);
    }
  }
}

void compile(const graph::Graph& model, Precision precision) {
  std::vector<Shape> shapes;
  bool open_batch = !model.inputs.empty();
  for (const TensorInfo& input : model.inputs) {
    Shape& shape = shapes.emplace_back(input.shape);
    open_batch = open_batch && !shape.empty() && shape[0] < 0;
    if (!shape.empty() && shape[0] < 0) shape[0] = 1;
    std::ranges::replace(shape, -1, 6);
  }
  graph::Program program = lower(model, shapes, precision);
  optimize(program);
  check_program(program);
  plan_memory(program, 3);
  if (open_batch) rows_are_independent(model, shapes);
}

}  // namespace

Outcome exercise(std::string_view bytes) {
  static const Scratch scratch;
  const fs::path file = scratch.path / "model.onnx";
  fs::remove(file);  // Some file systems flush a file that is truncated and written again.
  std::ofstream(file, std::ios::binary) << bytes;

  Outcome outcome = Outcome::not_imported;
  try {
    const graph::Graph model = graph::import_onnx(file);
    outcome = Outcome::not_lowered;
    compile(model, bytes.size() % 4 == 0 ? Precision::float32 : Precision::float16);
    return Outcome::lowered;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::internal) throw;
    return outcome;
  }
}

}  // namespace framewell::fuzz
