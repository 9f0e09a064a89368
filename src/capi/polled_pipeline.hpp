#pragma once

#include <set>

#include <framewell/pipeline_file.hpp>

#include "capi/handles.hpp"
#include "capi/mailbox.hpp"

namespace framewell::capi {

/// A pipeline whose callbacks fill mailboxes.
class PolledPipeline : public Object {
 public:
  static constexpr Kind kind = Kind::pipeline;
  using Delivery = std::shared_ptr<const FrameResult>;

  PolledPipeline(const Runtime& runtime, const PipelineFile& file,
                 const fw_pipeline_options& options);
  ~PolledPipeline() override { results_.close(); }

  void interrupt() override;

  Pipeline& pipeline() { return *pipeline_; }
  const SourceSpec& source_defaults() const { return source_defaults_; }
  TextMailbox& events() { return events_; }

  fw_status poll(Moment deadline, std::int64_t* dropped,
                 const std::function<void(const Delivery&)>& deliver);
  /// For a call that waits for results to be delivered, perhaps on the thread that would poll them.
  void without_waiting_for_polls(const std::function<void()>& call);

 private:
  PipelineCallbacks callbacks();
  void post(const FrameResult& frame);

  const SourceSpec source_defaults_;
  const bool keep_frames_;
  Mailbox<Delivery> results_;
  TextMailbox events_;
  std::mutex files_mutex_;
  std::set<std::string> files_;  ///< The open sources that wait for their reader.
  std::optional<Pipeline> pipeline_;
};

}  // namespace framewell::capi
