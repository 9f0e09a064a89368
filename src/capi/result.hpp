#pragma once

#include <condition_variable>
#include <mutex>

#include <framewell/pipeline.hpp>

#include "capi/handles.hpp"
#include "capi/mailbox.hpp"

namespace framewell::capi {

/// Where an engine leaves a request's result. It outlives a handle that is closed first.
class Answer {
 public:
  void set(Result result);
  void cancel();
  /// Null if it has not come by then.
  const StageResult* wait(Moment deadline);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<StageResult> value_;
  bool cancelled_ = false;
};

/// A request's answer, or else a pipeline's frame or one stage in it.
struct ResultObject : Object {
  static constexpr Kind kind = Kind::result;

  explicit ResultObject(std::shared_ptr<Answer> awaited) : answer(std::move(awaited)) {}
  explicit ResultObject(std::shared_ptr<const FrameResult> whole,
                        const StageResult* stage = nullptr)
      : frame(std::move(whole)), part(stage) {}

  void interrupt() override;

  /// Null if it has not come by then.
  const StageResult* wait(Moment deadline) const;
  /// These throw FW_TIMEOUT until it has come. The second also throws its failure.
  const StageResult& stage() const;
  const Result& success() const;

  const std::shared_ptr<Answer> answer;
  const std::shared_ptr<const FrameResult> frame;  ///< Its picture has no owner unless it was kept.
  const StageResult* const part = nullptr;
};

}  // namespace framewell::capi
