#include "server/cameras/registry.hpp"

#include <algorithm>
#include <unordered_map>

#include <framewell/limits.hpp>

#include "server/cameras/locations.hpp"

namespace framewell::server {
namespace {

/// Finds a camera's record in a snapshot, which may be older than the camera.
class CameraRecords {
 public:
  explicit CameraRecords(const Health& health) {
    // One that was just removed can linger, before its successor.
    for (const CameraHealth& record : health.cameras) by_name_[record.name] = &record;
  }

  CameraHealth of(const Camera& camera, CameraPipeline& pipeline) const {
    const auto found = by_name_.find(camera.name());
    if (found == by_name_.end()) return {.name = camera.name()};
    CameraHealth record = *found->second;
    if (record.state != CameraState::ended) return record;
    if (std::string why = pipeline.failure(); !why.empty()) record.traffic.last_error = why;
    return record;
  }

 private:
  std::unordered_map<std::string_view, const CameraHealth*> by_name_;
};

}  // namespace

CameraRegistry::CameraRegistry(const Runtime& runtime, Repository& repository, const Events& events,
                               Previews& previews, const CamerasOptions& options)
    : runtime_(runtime),
      options_(options),
      pipelines_(runtime, repository, events, previews, options) {}

void CameraRegistry::start() {
  const std::lock_guard lock(mutex_);
  if (phase_ != Phase::starting) return;
  try {
    // A mistake in the stages is the operator's to see, even if only clients will add cameras.
    const bool has_doubts =
        !options_.model.empty() && (options_.stage.track || !options_.clips.empty());
    const auto checked =
        options_.pipeline || has_doubts ? pipelines_.get(pipelines_.default_model()) : nullptr;
    for (SourceSpec source : options_.sources) {
      const std::string label =
          valid_utf8(source.name.empty() ? less_password(source.location) : source.name);
      source.name = label;
      for (int number = 2; find(source.name) != entries_.end(); ++number) {
        source.name = fmt::format("{} ({})", label, number);
      }
      admit(source, pipelines_.default_model());
    }
  } catch (const Refusal& refusal) {
    throw Error(ErrorCode::invalid_argument, refusal.what());
  }
  phase_ = Phase::open;
}

void CameraRegistry::stop() {
  std::unique_lock lock(mutex_);
  phase_ = Phase::stopped;
  const std::vector<Entry> entries = std::exchange(entries_, {});
  const std::list<std::future<void>> removals = std::exchange(removals_, {});
  lock.unlock();
  for (const Entry& entry : entries) entry.pipeline->stop();
  for (const std::future<void>& removal : removals) removal.wait();
}

Json CameraRegistry::add(const NewCamera& camera) {
  const std::string& name = camera.source.name;
  if (!runtime_.ready()) refuse(Status::unavailable, "{}", gpu_lost_advice);
  const std::lock_guard lock(mutex_);
  if (phase_ != Phase::open) {
    refuse(Status::unavailable, "the server is {}",
           phase_ == Phase::starting ? "still loading its models; try again" : "stopping");
  }
  if (find(name) != entries_.end())
    refuse(Status::conflict, "there is a camera '{}' already", name);
  if (leaving_.contains(name)) {
    refuse(Status::conflict, "the camera '{}' is still being removed; try again", name);
  }
  const Entry& entry =
      admit(camera.source, camera.model ? camera.model : pipelines_.default_model());
  return entry.camera->describe({.name = name});
}

const CameraRegistry::Entry& CameraRegistry::admit(const SourceSpec& source,
                                                   const std::optional<std::string>& model) {
  if (entries_.size() + leaving_.size() >= limits::sources) {
    refuse(Status::too_many, "the server has {} cameras, which is the limit", limits::sources);
  }
  Entry entry{std::make_shared<Camera>(source, model, options_.log), pipelines_.get(model)};
  entry.pipeline->add(entry.camera, source);
  return entries_.emplace_back(std::move(entry));
}

void CameraRegistry::remove(const std::string& name, std::function<void()> done) {
  const std::lock_guard lock(mutex_);
  removals_.remove_if([](const std::future<void>& removal) {
    return removal.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  // A thread each, so that a clip's slow disk or a name server holds up this request alone.
  const auto finish = [this](Entry entry, std::function<void()>&& then) {
    finish_removal(std::move(entry));
    std::exchange(then, nullptr)();
  };
  removals_.push_back(std::async(std::launch::async, finish, listed(name), std::move(done)));
  leaving_.insert(name);
  entries_.erase(find(name));
}

void CameraRegistry::finish_removal(Entry entry) {
  // Waits until remove() has let go of its copy.
  std::unique_lock lock(mutex_);
  lock.unlock();
  entry.pipeline->remove(*entry.camera);
  entry.pipeline.reset();
  lock.lock();
  leaving_.erase(entry.camera->name());
}

bool CameraRegistry::save_clips(const ClipOptions& options) {
  const std::lock_guard lock(mutex_);
  bool any = false;
  for (const Entry& entry : entries_) any |= entry.pipeline->save_clip(*entry.camera, options);
  return any;
}

Json CameraRegistry::list(const Health& health, const Cameras::Extend& extend) const {
  const CameraRecords records(health);
  const std::lock_guard lock(mutex_);
  return Json::array(entries_, [&](const Entry& entry) {
    const CameraHealth record = records.of(*entry.camera, *entry.pipeline);
    Json object = entry.camera->describe(record);
    if (extend) extend(record, object);
    return object;
  });
}

Json CameraRegistry::describe(const std::string& name) const {
  const Health health = runtime_.health();
  const std::lock_guard lock(mutex_);
  const Entry& entry = listed(name);
  return entry.camera->describe(CameraRecords(health).of(*entry.camera, *entry.pipeline));
}

auto CameraRegistry::find(const std::string& name) const -> std::vector<Entry>::const_iterator {
  return std::ranges::find_if(entries_,
                              [&](const Entry& entry) { return entry.camera->name() == name; });
}

const CameraRegistry::Entry& CameraRegistry::listed(const std::string& name) const {
  const auto found = find(name);
  if (found != entries_.end()) return *found;
  refuse(Status::not_found, "there is no camera '{}'", less_password(name));
}

}  // namespace framewell::server
