#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/pipeline.hpp>

#include "server/models/backlog.hpp"

namespace framewell::server {

inline constexpr std::string_view gpu_lost_advice = "a GPU is lost; restart the server";

struct RepositoryOptions {
  std::map<std::string, ModelSpec> models;  ///< Those that the server starts with.
  std::filesystem::path folder;             ///< Clients may load its NAME.onnx. Empty means none.
  ModelOptions folder_options;
};

struct ServedModel {
  ModelSpec spec;  ///< With its engine.
  std::shared_ptr<const ModelInfo> info;
  std::int64_t queue_places = 0;  ///< On all its GPUs together.
  Backlog frames;                 ///< Those of the protocol's requests.
  Backlog prepared_pixels;        ///< Those that wait as tensors, for the model's own outputs.

  const Engine& engine() const { return spec.engine.value(); }
};

enum class ModelState { unloaded, loading, ready, failed };

struct ModelEntry {
  std::string name;
  ModelState state = ModelState::unloaded;
  std::string reason;  ///< Why its last load failed, without folders. A ready one may have one.
};

/// The models that clients can call and load. Safe from any thread. It throws Refusals and Errors.
class Repository {
 public:
  /// Loads nothing, but the models that it starts with count as loading from here on.
  Repository(Runtime runtime, RepositoryOptions options);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  ~Repository();

  /// Returns once it is warm. A loaded one is read again, and the old one serves meanwhile.
  /// A file that does not load throws a LoadFailure, which is an Error with the server's paths.
  void load(const std::string& name);
  /// Refused while it is pinned. Its requests are answered first.
  void unload(const std::string& name);
  /// Makes each load fail at its next step of warm-up, from now on.
  void cancel_loads();

  /// A model that is ready. It never waits for a load. An unload waits for the pointer to go, so
  /// keep it only for a request. Any thread may drop it, but no other copy of the engine may
  /// outlive it. Refuses with 503 while the model first loads, and otherwise with 404.
  std::shared_ptr<const ServedModel> find(const std::string& name) const;
  /// The same, and it cannot be unloaded while the pointer lives. `user` is for that refusal,
  /// as in "the camera 'door'". The engine follows a reload, but this `info` does not.
  std::shared_ptr<const ServedModel> pin(const std::string& name, const std::string& user);

  /// Those that are loading, ready or have failed. It reads no folder.
  std::vector<ModelEntry> known() const;
  /// Those and the others that can be loaded, by name.
  std::vector<ModelEntry> index() const;
  /// Keeps it from being ready, while the server starts more than its models.
  void set_starting(bool starting);
  /// Why the server should be sent no work. Empty if it is ready.
  std::string_view why_not_ready() const;
  bool ready() const { return why_not_ready().empty(); }

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framewell::server
