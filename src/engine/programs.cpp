#include "engine/programs.hpp"

#include <algorithm>
#include <future>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "core/parallel.hpp"
#include "core/shape.hpp"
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

int frames_in_item(const Compilation& compilation) {
  return compilation.vision ? static_cast<int>(compilation.inputs[0][0]) : 1;
}

std::int64_t elements_in(const Shapes& shapes) {
  std::int64_t total = 0;
  for (const Shape& shape : shapes) total += element_count(shape);
  return total;
}

/// Most loads have one shape, for which it starts no thread.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
  count == 1 ? work(0) : parallel_for(count, work);
}

}  // namespace

Programs::Programs(const Model& model, const ModelOptions& options,
                   std::shared_ptr<Backend> backend, int slot_count,
                   std::shared_ptr<Transfer> transfer, Log log)
    : backend_(std::move(backend)),
      transfer_(std::move(transfer)),
      log_(std::move(log)),
      common_{.name = model.info.name,
              .graph = model.graph,
              .slots = slot_count,
              .precision = options.precision,
              .cuda_graphs = options.cuda_graphs,
              .cache = options.cache ? os::cache_folder() : ""},
      canvases_(model.canvases),
      labels_(std::make_shared<const std::vector<std::string>>(model.info.labels)),
      max_batch_(static_cast<int>(std::min<std::int64_t>(
          model.ranges.most_rows().value_or(options.max_batch), limits::batch))),
      open_batch_(common_rows(shapes_of(model.info.inputs)) == -1),
      batch_of_one_(model.batch_of_one),
      cache_(options.shape_cache_bytes),
      batch_in_effect_(max_batch_) {
  load(model, options.on_warmup);
  common_.beside_traffic = true;
  const Shapes declared = shapes_of(model.info.inputs);
  if (known_.empty()) {
    log_.info("{} is not warmed up: its inputs {} have open axes, and no shape was given",
              common_.name, to_string(declared));
  }
  // ONNX Runtime has the weights, so ours serve only new shapes. The GPU may also compile again.
  if (backend_->specialises()) return;
  const bool one_row =
      open_batch_ && declared.size() == 1 && known_.contains(with_rows(declared, 1));
  if (is_concrete(declared) || (one_row && prove_independence(with_rows(declared, 1)))) {
    common_.graph.reset();
  }
}

void Programs::load(const Model& model, const std::function<void(const WarmupStep&)>& on_warmup) {
  std::vector<Need> needs;
  for (const Shapes& canvas : canvases_ ? canvases_->all() : std::vector<Shapes>())
    needs.push_back({canvas, true});
  const std::size_t canvases = needs.size();
  for (const Shapes& shapes : model.tensor_shapes) needs.push_back({shapes});
  on_all_cores(needs.size() - canvases, [&](std::size_t index) {
    Shapes& inputs = needs[canvases + index].inputs;
    inputs = item_of(inputs, may_split(inputs) && prove_independence(with_rows(inputs, 1)));
  });

  std::vector<Draft> drafts;
  for (const Need& need : needs) {
    if (!known_.try_emplace(need.inputs).second) continue;
    Compilation& compilation = drafts.emplace_back(Draft{compilation_of(need)}).compilation;
    if (need.inputs == model.lowered_at) compilation.lowered = model.lowered;
  }
  if (drafts.empty()) return;
  // By the row first: a shape that the model rejects has no proof, and so has kept all its rows.
  std::ranges::stable_sort(drafts, {}, [](const Draft& draft) {
    const Shapes& item = draft.compilation.inputs;
    return std::pair(elements_in(without_rows(item)), elements_in(item));
  });
  // Beside the compilation, so that a first request of several rows need not wait for it.
  std::future<void> proofs;
  if (open_batch_ && backend_->specialises()) {
    proofs = std::async(std::launch::async, [&] {
      for (const Need& need : std::span(needs).subspan(canvases)) prove_independence(need.inputs);
    });
  }
  // The largest goes first, so that the others fit into the memory that it takes.
  build(drafts.back());
  on_all_cores(drafts.size() - 1, [&](std::size_t index) {
    const Compilation& compilation = drafts[index].compilation;
    try {
      build(drafts[index]);
    } catch (const Error& error) {
      // The steps between a range's ends are our own guess at what the model can take.
      const bool guess = index > 0 && !model.ranges.empty() && !compilation.vision;
      if (!guess || error.code() != ErrorCode::invalid_model) throw;
      log_.info("{} is not warmed up at {}: {}", common_.name, to_string(compilation.inputs),
                error.what());
    }
  });
  if (proofs.valid()) proofs.get();
  std::erase_if(drafts, [&](const Draft& draft) {
    return !draft.program && known_.erase(draft.compilation.inputs) > 0;
  });

  const auto report = [&](const WarmupStep& step) {
    warmup_.push_back(step);
    if (on_warmup) on_warmup(step);
  };
  bool singly = false;
  for (const Draft& draft : drafts) {
    const Shapes& item = draft.compilation.inputs;
    const bool smallest = &draft == &drafts.front();
    // The outputs of a text model are large, and nobody has asked for them at every canvas.
    const bool tensors = smallest || std::ranges::count(needs, Need{item}) > 0;
    const int most = draft.program->executable->max_items();
    int items = singly ? 1 : most;
    if (smallest || backend_->specialises()) {
      items = std::min(items, rehearse(draft, {backend_->specialises(), tensors, report, log_}));
    }
    singly = singly || items < most;
    open_lanes(draft, items);
    known_[item] = draft.program;
    cache_.exempt(draft.program);
  }
  const auto is_warm = [&](const Need& need) { return known_.contains(need.inputs); };
  first_known_ = std::ranges::find_if(needs, is_warm)->inputs;
  batch_in_effect_ = known_.at(first_known_)->frames.max_batch;
}

Need Programs::need_of(PixelSize picture) const {
  return {canvases_.value().choose(picture, !backend_->specialises()), true};
}

std::optional<Route> Programs::find(const Need& need) {
  std::optional<bool> independent = false;
  if (!need.frames && may_split(need.inputs))
    independent = recall_independence(with_rows(need.inputs, 1));
  if (!independent) return std::nullopt;
  const Need item = need.frames ? need : Need{item_of(need.inputs, *independent)};
  std::shared_ptr<const Program> program = look_up(item);
  if (!program) return std::nullopt;
  return Route{std::move(program), item == need ? 1 : need.inputs[0][0]};
}

Route Programs::compile(const Need& need) {
  Need item = need;
  if (!need.frames) {
    item.inputs = item_of(need.inputs,
                          may_split(need.inputs) && prove_independence(with_rows(need.inputs, 1)));
  }
  const std::int64_t jobs = item == need ? 1 : need.inputs[0][0];
  if (std::shared_ptr<const Program> program = look_up(item)) return {std::move(program), jobs};

  Draft draft{compilation_of(item)};
  const auto make = [&] {
    build(draft);
    open_lanes(draft, backend_->specialises() ? rehearse(draft, {.log = log_})
                                              : draft.program->executable->max_items());
  };
  try {
    make();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || !cache_.clear()) throw;
    draft.program.reset();
    make();
  }
  cache_.add(item, draft.program);
  return {draft.program, jobs};
}

bool Programs::may_split(const Shapes& inputs) const {
  return open_batch_ && common_rows(inputs) > 1;
}

Shapes Programs::item_of(const Shapes& inputs, bool independent) const {
  return (batch_of_one_ || independent) && common_rows(inputs) ? with_rows(inputs, 1) : inputs;
}

std::optional<bool> Programs::recall_independence(const Shapes& row) const {
  const std::lock_guard lock(mutex_);
  const auto found = independence_.find(row);
  return found == independence_.end() ? std::nullopt : std::optional(found->second);
}

bool Programs::prove_independence(const Shapes& row) {
  if (!open_batch_ || common_rows(row) != 1) return false;
  if (const std::optional<bool> known = recall_independence(row)) return *known;
  const bool independent = graph::rows_are_independent(*common_.graph, row);
  const std::lock_guard lock(mutex_);
  constexpr std::size_t most_remembered = 4096;
  if (independence_.size() == most_remembered) {
    std::erase_if(independence_, [&](const auto& entry) { return !known_.contains(entry.first); });
  }
  return independence_[row] = independent;
}

std::shared_ptr<const Program> Programs::look_up(const Need& item) {
  const auto found = known_.find(item.inputs);
  if (found != known_.end() && (!item.frames || found->second->head)) return found->second;
  return cache_.find(item);
}

Compilation Programs::compilation_of(const Need& item) const {
  Compilation compilation = common_;
  compilation.inputs = item.inputs;
  if (item.frames) compilation.vision = canvases_.value().vision_at(item.inputs);
  // An item that is a batch of its own is not batched again.
  const bool whole_batch = frames_in_item(compilation) > 1 || may_split(item.inputs);
  compilation.buckets = schedule::buckets_up_to(
      whole_batch ? 1 : items_that_fit(*common_.graph, item.inputs, max_batch_));
  return compilation;
}

void Programs::build(Draft& draft) {
  Compilation& compilation = draft.compilation;
  compilation.independent_rows = !backend_->specialises() && compilation.buckets.back() > 1 &&
                                 prove_independence(compilation.inputs);
  draft.program = std::make_shared<Program>(Program{backend_, backend_->compile(compilation)});
  if (compilation.vision) draft.program->head = compilation.vision->head;
  draft.program->labels = labels_;
  const std::string shapes = to_string(compilation.inputs);
  for (const int items : compilation.buckets) {
    const int frames = items * frames_in_item(compilation);
    draft.program->frame_buckets[frames] = {.shape = "frames at " + shapes, .padded_size = frames};
    draft.program->tensor_buckets[items] = {.shape = "tensors of " + shapes, .padded_size = items};
  }
}

int Programs::rehearse(const Draft& draft, WarmupOptions options) const {
  options.on_network_ms = [&](int items, double ms) {
    draft.program->frame_buckets.at(items * frames_in_item(draft.compilation)).warm_up_ms = ms;
    draft.program->tensor_buckets.at(items).warm_up_ms = ms;
  };
  try {
    return warm_up(*draft.program->executable, draft.compilation, *transfer_, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument || !takes_integers(*common_.graph)) {
      const bool hung = error.code() == ErrorCode::deadline_exceeded;
      fail(hung ? ErrorCode::device_lost : error.code(), "{} failed its warm-up at {}: {}",
           common_.name, to_string(draft.compilation.inputs), error.what());
    }
    // No made-up index or size suits every model, and the caller's own may well be valid.
    log_.warning("{} is not warmed up and runs singly, as it refused made-up integers: {}",
                 common_.name, error.what());
    return 1;
  }
}

void Programs::open_lanes(const Draft& draft, int items) {
  draft.program->tensors.max_batch = items;
  draft.program->frames.max_batch = items * frames_in_item(draft.compilation);
  if (compilations_++ == 0) batch_in_effect_ = draft.program->frames.max_batch;
}

std::vector<LayerTime> Programs::profile(int batch) const {
  if (known_.empty()) {
    fail(ErrorCode::invalid_argument, "{} has no shape to time; give one when it is loaded",
         common_.name);
  }
  Executable& executable = *known_.at(first_known_)->executable;
  // An item may be a batch of its own.
  const std::int64_t items =
      divide_up(batch, std::max<std::int64_t>(1, common_rows(first_known_).value_or(1)));
  if (batch < 1 || items > executable.max_items()) {
    fail(ErrorCode::invalid_argument, "{} was not loaded for a batch of {}", common_.name, batch);
  }
  return executable.profile(static_cast<int>(items));
}

void Programs::add_stats(EngineStats& stats) const {
  stats.max_batch = batch_in_effect_;
  stats.warmup = warmup_;
  stats.compilations += compilations_;
  for (const auto& entry : known_) stats.captures += entry.second->executable->captures();
  cache_.add_stats(stats);
}

}  // namespace framewell
