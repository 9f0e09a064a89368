#pragma once

#include <list>

#include "pipeline/conductor.hpp"
#include "pipeline/couriers.hpp"
#include "pipeline/loss_watch.hpp"
#include "pipeline/replay/recorder.hpp"
#include "pipeline/roster.hpp"

namespace framewell {

/// A frame goes from a reader or feed() into Flow, through the Conductor and back, and then with a
/// courier to its callback.
class Pipeline::Impl {
 public:
  /// It starts none of the sources.
  Impl(const Runtime& runtime, const PipelineSpec& spec, PipelineCallbacks callbacks);
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl();

  void add_source(const SourceSpec& source);
  void remove_source(const std::string& name);
  bool feed(const std::string& source, const Frame& frame, std::optional<double> time);
  std::optional<std::int64_t> save_clip(const std::string& source, const ClipOptions& options,
                                        std::optional<double> time);
  Engine engine(const std::string& model) const;
  bool wait(std::optional<std::chrono::nanoseconds> longest);
  void stop();

  bool is_own_thread() const;

 private:
  void read(pipeline::Channel& channel);
  void deliver(pipeline::Channel& channel);
  void report(pipeline::Channel& channel, pipeline::Job& job);
  void report(pipeline::Channel& channel, const Clip& clip);
  void end(pipeline::Channel& channel);
  /// Stops without answering anything more.
  void abandon(const std::exception_ptr& cause);

  const PipelineCallbacks callbacks_;  ///< First, so that what they hold outlives all the rest.
  const Runtime runtime_;
  const pipeline::Plan plan_;
  Transfer host_;
  pipeline::Roster roster_;
  pipeline::Flow flow_;
  pipeline::Conductor conductor_;
  pipeline::Couriers couriers_;
  replay::Workshop workshop_{runtime_, couriers_};
  std::list<pipeline::LossWatch> loss_watches_;
};

}  // namespace framewell
