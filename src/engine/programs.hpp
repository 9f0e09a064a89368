#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include <framewell/engine.hpp>

#include "engine/model.hpp"
#include "engine/shape_cache.hpp"
#include "engine/warmup.hpp"

namespace framewell {

/// A model's programs. Those of the shapes known at load stay; others are made on first use, and
/// kept in a cache. Safe from any thread.
class Programs {
 public:
  /// Compiles and warms the known shapes.
  Programs(const Model& model, const ModelOptions& options, std::shared_ptr<Backend> backend,
           int slots, std::shared_ptr<Transfer> transfer, Log log);

  /// Only for a model that takes frames.
  Need need_of(PixelSize picture) const;
  /// Nothing where it takes a compilation or a proof to say.
  std::optional<Route> find(const Need& need);
  /// Does what that takes, on the calling thread.
  Route compile(const Need& need);

  /// That of the first program.
  int max_batch() const { return batch_in_effect_; }
  std::vector<LayerTime> profile(int batch) const;
  void add_stats(EngineStats& stats) const;

 private:
  /// A program on its way.
  struct Draft {
    Compilation compilation;
    std::shared_ptr<Program> program;
  };

  void load(const Model& model, const std::function<void(const WarmupStep&)>& on_warmup);
  /// Whether it takes a proof of independent rows to say how these inputs run.
  bool may_split(const Shapes& inputs) const;
  Shapes item_of(const Shapes& inputs, bool independent) const;
  std::optional<bool> recall_independence(const Shapes& row) const;
  bool prove_independence(const Shapes& row);
  std::shared_ptr<const Program> look_up(const Need& item);
  Compilation compilation_of(const Need& item) const;
  void build(Draft& draft);
  /// Returns the most items that may run side by side.
  int rehearse(const Draft& draft, WarmupOptions options) const;
  void open_lanes(const Draft& draft, int items);

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<Transfer> transfer_;
  Log log_;
  Compilation common_;
  std::optional<Canvases> canvases_;
  std::shared_ptr<const std::vector<std::string>> labels_;
  int max_batch_;
  bool open_batch_;
  bool batch_of_one_;
  std::map<Shapes, std::shared_ptr<const Program>> known_;
  Shapes first_known_;
  std::vector<WarmupStep> warmup_;
  ShapeCache cache_;
  std::atomic<int> batch_in_effect_;
  std::atomic<std::int64_t> compilations_ = 0;

  mutable std::mutex mutex_;
  std::map<Shapes, bool> independence_;
};

}  // namespace framewell
