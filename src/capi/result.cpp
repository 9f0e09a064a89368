#include "capi/result.hpp"

namespace framewell::capi {

void Answer::set(Result result) {
  const std::lock_guard lock(mutex_);
  value_ = {.result = std::move(result)};
  changed_.notify_all();
}

void Answer::cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  changed_.notify_all();
}

const StageResult* Answer::wait(Moment deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [&] { return value_ || cancelled_; });
  if (value_) return &*value_;
  if (cancelled_) refuse(FW_CANCELLED, "the result was closed before it came");
  return nullptr;
}

void ResultObject::interrupt() {
  if (answer) answer->cancel();
}

const StageResult* ResultObject::wait(Moment deadline) const {
  if (answer) return answer->wait(deadline);
  if (part != nullptr) return part;
  static const StageResult& none = *new StageResult;
  return frame->stages.empty() ? &none : frame->stages.data();
}

const StageResult& ResultObject::stage() const {
  const StageResult* stage = wait({});
  if (stage == nullptr) refuse(FW_TIMEOUT, "the result has not come; call fw_result_wait first");
  return *stage;
}

const Result& ResultObject::success() const {
  const Result& result = stage().result;
  if (result.error) throw Error(*result.error);
  return result;
}

}  // namespace framewell::capi
