#include "engine/programs.hpp"

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "core/shape.hpp"
#include "engine/warmup.hpp"
#include "graph/analysis.hpp"
#include "schedule/buckets.hpp"

namespace framewell {
namespace {

/// So that a batch of large items stays within the limit for one tensor.
int items_that_fit(const graph::Graph& graph, const Shapes& item, int max_batch) {
  std::int64_t bytes = 1;
  for (std::size_t i = 0; i < item.size(); ++i) {
    bytes = std::max(bytes, checked_bytes(graph.inputs[i].type, item[i]));
  }
  return static_cast<int>(std::min<std::int64_t>(max_batch, limits::tensor_bytes / bytes));
}

bool takes_integers(const graph::Graph& graph) {
  return std::ranges::any_of(graph.inputs, [](const TensorInfo& input) {
    return input.type == DataType::int32 || input.type == DataType::int64;
  });
}

}  // namespace

Programs::Programs(const Model& model, const ModelOptions& options,
                   std::shared_ptr<Backend> backend, int slots, Transfer& transfer, Log log)
    : backend_(std::move(backend)),
      transfer_(transfer),
      log_(std::move(log)),
      common_{.name = model.info.name,
              .graph = model.graph,
              .slots = slots,
              .precision = options.precision,
              .cuda_graphs = options.cuda_graphs,
              .cache = options.cache ? os::cache_folder() : ""},
      max_batch_(options.max_batch),
      open_batch_(common_rows(shapes_of(model.info.inputs)) == -1),
      batch_of_one_(model.batch_of_one) {
  const auto report = [&](const WarmupStep& step) {
    warmup_.push_back(step);
    if (options.on_warmup) options.on_warmup(step);
  };
  for (const Shapes& shapes : model.known_shapes) {
    const Shapes item = item_of(shapes);
    if (known_.contains(item)) continue;
    const bool frames = model.vision && known_.empty();
    known_[item] = compile(item, frames ? model.vision : std::nullopt, report);
    if (frames) for_frames_ = known_[item];
  }
  if (known_.empty()) {
    log_.info("{} is not warmed up: its inputs {} have open axes, and no shape was given",
              common_.name, to_string(shapes_of(model.info.inputs)));
  }
  // Where no request can bring a new shape, the host's copy of the weights has no further use.
  const Shapes declared = shapes_of(model.info.inputs);
  const bool one_row =
      open_batch_ && declared.size() == 1 && known_.contains(with_rows(declared, 1));
  if (is_concrete(declared) || (one_row && independent_rows(with_rows(declared, 1))))
    common_.graph.reset();
}

Route Programs::route(const Shapes& inputs) {
  const Shapes item = item_of(inputs);
  return {find(item), item == inputs ? 1 : inputs[0][0]};
}

Shapes Programs::item_of(const Shapes& inputs) {
  if (common_rows(inputs).value_or(1) == 1) return inputs;
  Shapes row = with_rows(inputs, 1);
  return batch_of_one_ || independent_rows(row) ? row : inputs;
}

bool Programs::independent_rows(const Shapes& item) {
  if (!open_batch_ || common_rows(item) != 1) return false;
  std::unique_lock lock(mutex_);
  if (const auto found = independence_.find(item); found != independence_.end()) {
    return found->second;
  }
  lock.unlock();
  const bool independent = graph::rows_are_independent(*common_.graph, item);
  lock.lock();
  constexpr std::size_t most_remembered = 4096;
  if (independence_.size() == most_remembered) independence_.clear();
  return independence_[item] = independent;
}

std::shared_ptr<const Program> Programs::find(const Shapes& item) {
  if (const auto found = known_.find(item); found != known_.end()) return found->second;

  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(recent_, item, &Recent::item); found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    const auto program = found->program;
    lock.unlock();
    return program.get();
  }
  std::promise<std::shared_ptr<const Program>> promise;
  recent_.push_front({item, promise.get_future()});
  const auto entry = recent_.begin();
  lock.unlock();

  std::shared_ptr<const Program> program;
  try {
    program = compile(item, std::nullopt, {});
  } catch (...) {
    lock.lock();
    recent_.erase(entry);
    promise.set_exception(std::current_exception());
    throw;
  }

  std::list<Recent> evicted;  // Freeing one may wait for the GPU, so it is done after the unlock.
  lock.lock();
  promise.set_value(program);
  for (auto next = recent_.end(); next != recent_.begin() && recent_.size() > most_recent;) {
    const auto oldest = std::prev(next);
    if (const Executable* executable = oldest->compiled()) {
      evicted_captures_ += executable->captures();
      evicted.splice(evicted.end(), recent_, oldest);
    } else {
      next = oldest;
    }
  }
  lock.unlock();
  return program;
}

std::shared_ptr<const Program> Programs::compile(
    const Shapes& item, std::optional<VisionSpec> vision,
    const std::function<void(const WarmupStep&)>& report) {
  const int frames_in_item = vision ? static_cast<int>(item[0][0]) : 1;
  // An item that is a batch of its own is not batched again.
  const bool whole_batch = frames_in_item > 1 || (open_batch_ && common_rows(item) > 1);
  const int max_items = whole_batch ? 1 : items_that_fit(*common_.graph, item, max_batch_);
  Compilation compilation = common_;
  compilation.inputs = item;
  compilation.vision = std::move(vision);
  compilation.buckets = schedule::buckets_up_to(max_items);
  compilation.independent_rows = independent_rows(item);

  auto program = std::make_shared<Program>();
  program->backend = backend_;
  program->executable = backend_->compile(compilation);
  int items = program->executable->max_items();
  try {
    if (report || backend_->specialises()) {
      items = warm_up(*program->executable, compilation, transfer_,
                      {backend_->specialises(), report, log_});
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument || !takes_integers(*common_.graph)) {
      const bool hung = error.code() == ErrorCode::deadline_exceeded;
      fail(hung ? ErrorCode::device_lost : error.code(), "{} failed its warm-up at {}: {}",
           common_.name, to_string(item), error.what());
    }
    // No made-up index or size suits every model, and the caller's own may well be valid.
    log_.warning("{} is not warmed up and runs singly, as it refused made-up integers: {}",
                 common_.name, error.what());
    items = 1;
  }
  program->tensors.max_batch = items;
  program->frames.max_batch = items * frames_in_item;

  const std::lock_guard lock(mutex_);
  if (compilations_++ == 0) batch_in_effect_ = program->frames.max_batch;
  return program;
}

const Executable* Programs::Recent::compiled() const {
  const bool ready = program.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return ready ? program.get()->executable.get() : nullptr;
}

std::vector<LayerTime> Programs::profile(int batch) const {
  if (known_.empty()) {
    fail(ErrorCode::invalid_argument, "{} has no shape to time; give one when it is loaded",
         common_.name);
  }
  const auto& [item, program] = *known_.begin();
  // An item may be a batch of its own.
  const std::int64_t items =
      divide_up(batch, std::max<std::int64_t>(1, common_rows(item).value_or(1)));
  if (batch < 1 || items > program->executable->max_items()) {
    fail(ErrorCode::invalid_argument, "{} was not loaded for a batch of {}", common_.name, batch);
  }
  return program->executable->profile(static_cast<int>(items));
}

void Programs::add_stats(EngineStats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.max_batch = compilations_ > 0 ? batch_in_effect_ : max_batch_;
  stats.warmup = warmup_;
  stats.compilations = compilations_;
  stats.captures = evicted_captures_;
  for (const auto& entry : known_) stats.captures += entry.second->executable->captures();
  for (const Recent& entry : recent_) {
    if (const Executable* executable = entry.compiled()) stats.captures += executable->captures();
  }
}

}  // namespace framewell
