#include "engine/engine_impl.hpp"

#include <utility>

#include "core/fail.hpp"
#include "engine/load.hpp"

namespace framewell {

thread_local const Engine::Impl::InCallback* Engine::Impl::InCallback::innermost = nullptr;

Engine::Impl::InCallback::InCallback(const Impl* engine) noexcept
    : engine_(engine), outer_(std::exchange(innermost, this)) {}

Engine::Impl::InCallback::~InCallback() { innermost = outer_; }

bool Engine::Impl::InCallback::of(const Impl* engine) noexcept {
  const InCallback* call = innermost;
  while (call != nullptr && call->engine_ != engine) call = call->outer_;
  return call != nullptr;
}

Engine::Impl::Tenancy::Tenancy(std::shared_ptr<LoadedModel> model) : model_(std::move(model)) {
  const auto vacate = std::make_shared<std::promise<void>>();
  vacated_ = vacate->get_future();
  lease_.reset(model_.get(), [vacate](LoadedModel*) { vacate->set_value(); });
}

Engine::Impl::Tenancy::~Tenancy() {
  lease_.reset();
  // A callback that drops its engine would wait for itself.
  if (!model_->is_own_thread()) vacated_.wait();
}

Engine::Impl::Impl(std::shared_ptr<Runtime::Impl> runtime, const std::filesystem::path& path,
                   const ModelOptions& options)
    : runtime_(std::move(runtime)), tenancy_(load(path, options)) {}

Lease Engine::Impl::lease() const {
  const std::lock_guard lock(mutex_);
  return tenancy_->lease();
}

void Engine::Impl::reload(const std::filesystem::path& path, std::optional<ModelOptions> options) {
  if (InCallback::of(this) || lease()->is_own_thread()) {
    fail(ErrorCode::invalid_argument,
         "a callback of {} cannot wait for it; reload from another thread", lease()->info().name);
  }
  const std::lock_guard one_at_a_time(reloading_);
  if (options && options->name.empty()) options->name = options_.name;
  std::unique_ptr<Tenancy> other = load(path, options ? std::move(*options) : options_);
  {
    const std::lock_guard lock(mutex_);
    std::swap(tenancy_, other);
  }
  runtime_->log.info("{} now runs {}", options_.name, path.string());
}

std::unique_ptr<Engine::Impl::Tenancy> Engine::Impl::load(const std::filesystem::path& path,
                                                          ModelOptions options) {
  auto tenancy = std::make_unique<Tenancy>(load_model(path, options, *runtime_));
  options.name = name_of(path, options);
  options.on_warmup = nullptr;  // What it refers to need not outlive the call.
  options_ = std::move(options);
  return tenancy;
}

}  // namespace framewell
