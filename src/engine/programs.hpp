#pragma once

#include <future>
#include <list>
#include <map>
#include <mutex>

#include <framewell/engine.hpp>

#include "engine/model.hpp"
#include "engine/program.hpp"

namespace framewell {

/// How a request of raw tensors runs: whole as one job, or as a job for each row.
struct Route {
  std::shared_ptr<const Program> program;
  std::int64_t jobs = 1;
};

/// A model's programs. Those of the shapes known at load stay; others are made on first use, and
/// the least recently used of them go. Safe from any thread.
class Programs {
 public:
  static constexpr std::size_t most_recent = 8;

  /// Compiles and warms the known shapes.
  Programs(const Model& model, const ModelOptions& options, std::shared_ptr<Backend> backend,
           int slots, Transfer& transfer, Log log);

  /// Null where the model takes no frames.
  const std::shared_ptr<const Program>& for_frames() const { return for_frames_; }
  /// A new shape is compiled on the calling thread, which holds up only callers with that shape.
  Route route(const Shapes& inputs);

  std::vector<LayerTime> profile(int batch) const;
  void add_stats(EngineStats& stats) const;

 private:
  struct Recent {
    Shapes item;
    std::shared_future<std::shared_ptr<const Program>> program;

    /// Null while it is being compiled.
    const Executable* compiled() const;
  };

  Shapes item_of(const Shapes& inputs);
  bool independent_rows(const Shapes& item);
  std::shared_ptr<const Program> find(const Shapes& item);
  /// Only the shapes known at load have a `report`.
  std::shared_ptr<const Program> compile(const Shapes& item, std::optional<VisionSpec> vision,
                                         const std::function<void(const WarmupStep&)>& report);

  std::shared_ptr<Backend> backend_;
  Transfer& transfer_;
  Log log_;
  Compilation common_;
  int max_batch_;
  bool open_batch_;
  bool batch_of_one_;
  std::map<Shapes, std::shared_ptr<const Program>> known_;
  std::shared_ptr<const Program> for_frames_;
  std::vector<WarmupStep> warmup_;

  mutable std::mutex mutex_;
  std::list<Recent> recent_;  ///< The latest first.
  std::map<Shapes, bool> independence_;
  int batch_in_effect_ = 0;  ///< That of the first program.
  std::int64_t compilations_ = 0;
  std::int64_t evicted_captures_ = 0;
};

}  // namespace framewell
