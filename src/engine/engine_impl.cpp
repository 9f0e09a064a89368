#include "engine/engine_impl.hpp"

#include "engine/load.hpp"

namespace framewell {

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
  lease()->check_may_wait();
  const std::lock_guard one_at_a_time(reloading_);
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
