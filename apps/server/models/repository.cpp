#include "server/models/repository.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "server/models/holding.hpp"
#include "server/models/load_failure.hpp"
#include "server/models/model_folder.hpp"
#include "text/escape.hpp"

namespace framewell::server {

class Repository::Impl {
 public:
  struct Pin {
    std::string user;
    std::weak_ptr<const void> alive;
  };

  /// One name's. Only a name that had a file gets one, and it then stays.
  struct Shelf {
    std::mutex changing;             ///< Held throughout a load or an unload.
    std::optional<Holding> holding;  ///< Under `changing`. The rest is under `mutex`.
    ModelState state = ModelState::unloaded;
    std::string reason;
    std::shared_ptr<const ServedModel> served;
    std::vector<Pin> pins;

    void forget_ended_pins() {
      std::erase_if(pins, [](const Pin& pin) { return pin.alive.expired(); });
    }
  };

  Impl(Runtime its_runtime, RepositoryOptions its_options)
      : runtime(std::move(its_runtime)), options(std::move(its_options)) {
    for (const auto& [name, spec] : options.models) shelves[name].state = ModelState::loading;
  }

  ModelSpec spec_of(const std::string& name) const {
    const auto given = options.models.find(name);
    if (given != options.models.end()) {
      ModelSpec spec = given->second;
      if (spec.options.name.empty()) spec.options.name = name;
      return spec;
    }
    const auto file = model_file(options.folder, name);
    if (!file) {
      refuse(
          Status::not_found, "there is no model '{}'{}", printable(name),
          options.folder.empty() ? ", and the server has no model folder" : " in the model folder");
    }
    ModelSpec spec{.path = *file, .options = options.folder_options};
    spec.options.name = name;
    return spec;
  }

  /// The present engine serves until this returns, and stays if it throws.
  std::shared_ptr<const ServedModel> warm_up(Shelf& shelf, const ModelSpec& spec) const {
    ModelOptions watched = spec.options;
    watched.on_warmup = [&](const WarmupStep& step) {
      check_not_cancelled();
      if (spec.options.on_warmup) spec.options.on_warmup(step);
    };
    try {
      check_not_cancelled();
      if (shelf.holding) {
        shelf.holding->engine().reload(spec.path, watched);
      } else {
        shelf.holding.emplace(runtime.load(spec.path, watched));
      }
      return shelf.holding->serve(spec, std::ssize(runtime.devices()));
    } catch (const Error& error) {
      throw LoadFailure(error, spec);
    } catch (const std::exception& error) {
      throw LoadFailure({ErrorCode::internal, error.what()}, spec);
    }
  }

  void check_not_cancelled() const {
    if (cancelled) throw Error(ErrorCode::cancelled, "the server is stopping");
  }

  /// Call it with `mutex` held.
  Shelf& ready_shelf(const std::string& name) {
    const auto found = shelves.find(name);
    if (found != shelves.end()) {
      Shelf& shelf = found->second;
      if (shelf.served) return shelf;
      if (shelf.state == ModelState::loading) {
        refuse(Status::unavailable, "the model '{}' is still loading", name);
      }
      if (shelf.state == ModelState::failed) {
        refuse(Status::not_found, "the model '{}' failed to load: {}", name, shelf.reason);
      }
    }
    refuse(Status::not_found, "no model '{}' is loaded", printable(name));
  }

  const Runtime runtime;
  const RepositoryOptions options;
  std::atomic<bool> starting = false;
  std::atomic<bool> cancelled = false;
  std::mutex mutex;  ///< Never held while waiting.
  std::map<std::string, Shelf> shelves;
};

Repository::Repository(Runtime runtime, RepositoryOptions options)
    : impl_(std::make_unique<Impl>(std::move(runtime), std::move(options))) {}

Repository::~Repository() = default;

void Repository::load(const std::string& name) {
  const ModelSpec spec = impl_->spec_of(name);
  std::unique_lock lock(impl_->mutex);
  Impl::Shelf& shelf = impl_->shelves[name];
  lock.unlock();

  const std::lock_guard changing(shelf.changing);
  lock.lock();
  if (!shelf.served) shelf.state = ModelState::loading;
  shelf.reason.clear();
  lock.unlock();
  try {
    std::shared_ptr<const ServedModel> served = impl_->warm_up(shelf, spec);
    const std::lock_guard publishing(impl_->mutex);
    std::swap(shelf.served, served);
    shelf.state = ModelState::ready;
  } catch (const LoadFailure& failure) {
    const std::lock_guard publishing(impl_->mutex);
    if (!shelf.served) shelf.state = ModelState::failed;
    shelf.reason = failure.refusal().what();
    throw;
  }
}

void Repository::unload(const std::string& name) {
  std::unique_lock lock(impl_->mutex);
  const auto found = impl_->shelves.find(name);
  const bool never_loaded = found == impl_->shelves.end();
  lock.unlock();
  if (never_loaded) {
    impl_->spec_of(name);  // Refuses a name that is nobody's.
    return;
  }

  Impl::Shelf& shelf = found->second;
  const std::lock_guard changing(shelf.changing);
  lock.lock();
  if (shelf.state == ModelState::loading) {
    refuse(Status::conflict, "the server is about to load the model '{}'", name);
  }
  shelf.forget_ended_pins();
  if (!shelf.pins.empty()) {
    refuse(Status::conflict, "the model '{}' is in use by {}", name, shelf.pins.front().user);
  }
  shelf.served.reset();
  shelf.state = ModelState::unloaded;
  shelf.reason.clear();
  lock.unlock();
  if (shelf.holding) shelf.holding->recall();
  shelf.holding.reset();
}

void Repository::cancel_loads() { impl_->cancelled = true; }

std::shared_ptr<const ServedModel> Repository::find(const std::string& name) const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->ready_shelf(name).served;
}

std::shared_ptr<const ServedModel> Repository::pin(const std::string& name,
                                                   const std::string& user) {
  const std::lock_guard lock(impl_->mutex);
  Impl::Shelf& shelf = impl_->ready_shelf(name);
  const auto holder = std::make_shared<std::shared_ptr<const ServedModel>>(shelf.served);
  shelf.forget_ended_pins();
  shelf.pins.push_back({user, holder});
  return {holder, holder->get()};
}

std::vector<ModelEntry> Repository::known() const {
  std::vector<ModelEntry> entries;
  const std::lock_guard lock(impl_->mutex);
  for (const auto& [name, shelf] : impl_->shelves) {
    if (shelf.state != ModelState::unloaded) entries.push_back({name, shelf.state, shelf.reason});
  }
  return entries;
}

std::vector<ModelEntry> Repository::index() const {
  std::vector<ModelEntry> entries = known();
  for (const auto& [name, spec] : impl_->options.models) entries.push_back({name});
  for (const std::string& name : model_names(impl_->options.folder)) entries.push_back({name});
  std::ranges::stable_sort(entries, {}, &ModelEntry::name);
  entries.erase(std::ranges::unique(entries, {}, &ModelEntry::name).begin(), entries.end());
  return entries;
}

void Repository::set_starting(bool starting) { impl_->starting = starting; }

std::string_view Repository::why_not_ready() const {
  if (!impl_->runtime.ready()) return gpu_lost_advice;
  if (impl_->cancelled) return "the server is stopping";
  const std::lock_guard lock(impl_->mutex);
  for (const auto& [name, shelf] : impl_->shelves) {
    if (shelf.state == ModelState::loading) return "a model is warming up";
  }
  return impl_->starting ? "the server is starting" : "";
}

}  // namespace framewell::server
