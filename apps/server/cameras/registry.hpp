#pragma once

#include <future>
#include <list>

#include "server/cameras/cameras.hpp"
#include "server/cameras/new_camera.hpp"
#include "server/cameras/pipelines.hpp"

namespace framewell::server {

/// Which cameras there are. Safe from any thread, and only stop() waits for one.
class CameraRegistry {
 public:
  CameraRegistry(const Runtime& runtime, Repository& repository, const Events& events,
                 Previews& previews, const CamerasOptions& options);

  void start();
  void stop();

  /// Returns its object.
  Json add(const NewCamera& camera);
  /// It leaves the list at once. `done` is called, on another thread, once it has ended and its
  /// name is free.
  void remove(const std::string& name, std::function<void()> done);
  bool save_clips(const ClipOptions& options);

  Json list(const Health& health, const Cameras::Extend& extend) const;
  Json describe(const std::string& name) const;

 private:
  enum class Phase { starting, open, stopped };

  struct Entry {
    std::shared_ptr<Camera> camera;
    std::shared_ptr<CameraPipeline> pipeline;
  };

  // With the lock held.
  const Entry& admit(const SourceSpec& source, const std::optional<std::string>& model);
  std::vector<Entry>::const_iterator find(const std::string& name) const;
  const Entry& listed(const std::string& name) const;

  void finish_removal(Entry entry);

  const Runtime runtime_;
  const CamerasOptions& options_;

  mutable std::mutex mutex_;
  Phase phase_ = Phase::starting;
  CameraPipelines pipelines_;
  std::vector<Entry> entries_;  ///< In the order that they were added.
  std::set<std::string> leaving_;
  std::list<std::future<void>> removals_;
};

}  // namespace framewell::server
