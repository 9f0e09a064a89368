#pragma once

#include <future>
#include <mutex>

#include <framewell/runtime.hpp>

#include "engine/loaded_model.hpp"

namespace framewell {

/// The use of an engine's model for one call or callback. It owns nothing, so a caller never finds
/// itself waiting for a model's threads to end.
using Lease = std::shared_ptr<LoadedModel>;

/// What the copies of one Engine share: the model that they use now, which others may use too.
class Engine::Impl {
 public:
  /// Marks its thread as being in one of an engine's callbacks, for which a reload would wait. That
  /// may be a caller's thread, or one of a model that the engine has just replaced.
  class InCallback {
   public:
    explicit InCallback(const Impl* engine) noexcept;
    InCallback(const InCallback&) = delete;
    InCallback& operator=(const InCallback&) = delete;
    ~InCallback();

    static bool of(const Impl* engine) noexcept;

   private:
    static thread_local const InCallback* innermost;
    const Impl* engine_;
    const InCallback* outer_;
  };

  Impl(std::shared_ptr<Runtime::Impl> runtime, const std::filesystem::path& path,
       const ModelOptions& options);

  Lease lease() const;
  /// Without options, it keeps those that it has, and without a name its name.
  void reload(const std::filesystem::path& path, std::optional<ModelOptions> options);

 private:
  /// Holds a model until the last lease on it has ended.
  class Tenancy {
   public:
    explicit Tenancy(std::shared_ptr<LoadedModel> model);
    Tenancy(const Tenancy&) = delete;
    Tenancy& operator=(const Tenancy&) = delete;
    ~Tenancy();

    const Lease& lease() const noexcept { return lease_; }

   private:
    std::shared_ptr<LoadedModel> model_;
    Lease lease_;
    std::future<void> vacated_;
  };

  std::unique_ptr<Tenancy> load(const std::filesystem::path& path, ModelOptions options);

  const std::shared_ptr<Runtime::Impl> runtime_;
  std::mutex reloading_;
  ModelOptions options_;  ///< Under `reloading_`.
  mutable std::mutex mutex_;
  std::unique_ptr<Tenancy> tenancy_;
};

}  // namespace framewell
