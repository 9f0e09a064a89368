#pragma once

#include <framewell/runtime.hpp>

#include "capi/handles.hpp"
#include "capi/mailbox.hpp"

namespace framewell::capi {

struct RuntimeObject : Object {
  static constexpr Kind kind = Kind::runtime;
  explicit RuntimeObject(RuntimeOptions options);

  void interrupt() override;

  /// Shared with the runtime's callbacks, which another runtime's copy of a frame could keep.
  const std::shared_ptr<TextMailbox> events = std::make_shared<TextMailbox>();
  const std::shared_ptr<TextMailbox> log = std::make_shared<TextMailbox>();
  const Runtime value;

 private:
  RuntimeOptions with_callbacks(RuntimeOptions options) const;
};

using EngineObject = Held<Kind::engine, Engine>;

/// Has a load give up between its steps once `owner` is being closed.
inline void cancel_with(const Object& owner, ModelOptions& options) {
  options.on_warmup = [&owner](const WarmupStep&) {
    if (owner.closing) throw Error(ErrorCode::cancelled, "the handle was closed during the load");
  };
}

}  // namespace framewell::capi
