#include "engine/overflow/guard.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "engine/overflow/survey.hpp"
#include "graph/excerpt.hpp"

namespace framewell {
namespace {

constexpr float largest_half = 65504;

/// The next input may reach further. Each round leaves more room, so that there are few of them.
float limit_after(int rounds) { return largest_half / std::pow(4.0F, rounds + 1); }

/// For a log line.
std::string some_of(const std::set<std::string>& names) {
  if (names.size() == 1) return fmt::format("'{}'", *names.begin());
  return fmt::format("'{}' and {} more", *names.begin(), names.size() - 1);
}

struct Context {
  std::shared_ptr<Backend> backend;
  std::shared_ptr<Findings> findings;
  Log log;
};

/// A compilation as it was widened at one time.
struct Edition {
  Widening widening;
  std::unique_ptr<Executable> executable;
};

class GuardedExecutable final : public Executable {
 public:
  GuardedExecutable(Context context, Compilation compilation)
      : context_(std::move(context)), compilation_(std::move(compilation)), edition_(compile()) {
    compilation_.lowered.reset();
    compilation_.beside_traffic = true;
    for (int index = 0; index < compilation_.slots; ++index) slots_.emplace_back(*this, index);
  }

  Slot& slot(int index) override { return slots_.at(index); }
  int max_items() const override { return edition()->executable->max_items(); }
  Holdings holdings() const override { return edition()->executable->holdings(); }

  std::int64_t captures() const override {
    const std::lock_guard lock(mutex_);
    return earlier_captures_ + edition_->executable->captures();
  }

  Tensor prepare(const Frame& frame, const Region& region) override {
    return edition()->executable->prepare(frame, region);
  }

  std::vector<LayerTime> profile(int items) override {
    return edition()->executable->profile(items);
  }

 private:
  class GuardedSlot final : public Slot {
   public:
    GuardedSlot(GuardedExecutable& owner, int index) : owner_(owner), index_(index) {}

    void run(std::span<const FrameJob> jobs) override {
      owner_.run(index_, jobs, owner_.compilation_.inputs[0][0]);
    }
    void run(std::span<const TensorJob> jobs) override { owner_.run(index_, jobs, 1); }

   private:
    GuardedExecutable& owner_;
    int index_;
  };

  std::shared_ptr<Edition> edition() const {
    const std::lock_guard lock(mutex_);
    return edition_;
  }

  std::shared_ptr<Edition> compile() const {
    const Widening widening = context_.findings->current();
    return std::make_shared<Edition>(
        Edition{widening, context_.backend->compile(widened(compilation_, widening))});
  }

  template <typename Job>
  void run(int index, std::span<const Job> jobs, std::size_t per_item) {
    while (true) {
      const std::shared_ptr<Edition> used = edition();
      Slot& slot = used->executable->slot(index);
      slot.run(jobs);
      if (!slot.overflowed() || used->widening.whole) return;
      if (jobs.size() <= per_item && !mend(*used, jobs)) return;
      for (const Job& job : jobs) *job.result = {};
      if (jobs.size() > per_item) break;
    }
    // One caller's NaN must not excuse another's overflow.
    for (std::size_t first = 0; first < jobs.size(); first += per_item) {
      run(index, jobs.subspan(first, std::min(per_item, jobs.size() - first)), per_item);
    }
  }

  /// Returns whether there is a newer edition to try. The other slots go on meanwhile.
  template <typename Job>
  bool mend(const Edition& used, std::span<const Job> item) {
    const std::lock_guard mending(mending_);
    if (edition().get() != &used) return true;
    const Widening& widening = used.widening;
    if (context_.findings->current().rounds == widening.rounds) {
      const Extents extents = survey(item, limit_after(widening.rounds));
      if (!widen(widening, extents)) return false;
    }
    survey_.reset();
    std::shared_ptr<Edition> next = compile();
    const std::lock_guard lock(mutex_);
    earlier_captures_ += edition_->executable->captures();
    edition_.swap(next);
    return true;
  }

  template <typename Job>
  Extents survey(std::span<const Job> item, float limit) {
    try {
      if (!survey_) {
        context_.log.warning("{} met an infinity or NaN in float16; looking for the cause",
                             compilation_.name);
        survey_.emplace(*context_.backend, compilation_, limit);
      }
      return survey_->run(item);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      context_.log.info("{} cannot be surveyed: {}", compilation_.name, error.what());
      return {};
    }
  }

  /// Returns false where float32 would do no better.
  bool widen(const Widening& widening, const Extents& extents) {
    const auto fresh = [&](Extent least, Extent most) {
      std::set<std::string> nodes = extents.between(least, most);
      std::erase_if(nodes, [&](const std::string& name) { return widening.nodes.contains(name); });
      return nodes;
    };
    std::set<std::string> nodes = fresh(Extent::too_large, Extent::outlandish);
    if (nodes.empty() && !fresh(Extent::undefined, Extent::undefined).empty()) {
      if (!std::exchange(told_of_undefined_, true)) {
        context_.log.warning(
            "{} gives an infinity or NaN on some input in float32 too, so it stays as it is; such "
            "inputs take longer",
            compilation_.name);
      }
      return false;
    }
    if (nodes.empty()) nodes = fresh(Extent::masked, Extent::masked);

    // What overflows then is within a node, or weights that were folded.
    const bool whole = nodes.empty();
    if (whole) {
      const graph::Graph& graph = *compilation_.graph;
      for (const std::size_t node : working_nodes(graph)) nodes.insert(graph.nodes[node].name);
    }
    context_.log.warning("{} overflows float16, so from now on {} in float32", compilation_.name,
                         whole ? "all of it runs" : "it runs " + some_of(nodes));
    context_.findings->add(nodes, whole, extents.inputs != Extent::outlandish);
    return true;
  }

  const Context context_;
  Compilation compilation_;
  std::deque<GuardedSlot> slots_;

  mutable std::mutex mutex_;
  std::shared_ptr<Edition> edition_;
  std::int64_t earlier_captures_ = 0;

  std::mutex mending_;
  std::optional<Survey> survey_;  ///< Kept while it finds nothing, for a caller who sends more NaN.
  bool told_of_undefined_ = false;
};

class GuardedBackend final : public Backend {
 public:
  explicit GuardedBackend(Context context) : context_(std::move(context)) {}

  std::shared_ptr<Device> device() const override { return context_.backend->device(); }
  bool specialises() const override { return context_.backend->specialises(); }

  std::unique_ptr<Executable> compile(const Compilation& compilation) override {
    if (compilation.precision == Precision::float32) return context_.backend->compile(compilation);
    return std::make_unique<GuardedExecutable>(context_, compilation);
  }

 private:
  const Context context_;
};

}  // namespace

std::shared_ptr<Backend> guard_against_overflow(std::shared_ptr<Backend> backend,
                                                std::shared_ptr<Findings> findings,
                                                const Log& log) {
  return std::make_shared<GuardedBackend>(Context{std::move(backend), std::move(findings), log});
}

}  // namespace framewell
