#include "server/cameras/cameras.hpp"

#include "server/cameras/locations.hpp"
#include "server/cameras/registry.hpp"

namespace framewell::server {

class Cameras::Impl {
 public:
  Impl(Runtime shared, Repository& repository, Events& hub, CamerasOptions chosen)
      : runtime(std::move(shared)),
        events(hub),
        options(std::move(chosen)),
        previews(runtime, events),
        registry(runtime, repository, events, previews, options) {
    check_camera_schemes(options.schemes);
    if (!options.log) options.log = [](LogLevel, std::string_view) {};
  }

  Response add(const Request& request) {
    const NewCamera camera =
        read_new_camera(request.body.text(), options.source_defaults, options.schemes);
    const Json added = registry.add(camera);
    options.log(LogLevel::info, fmt::format("added the camera '{}' at {}", camera.source.name,
                                            less_password(camera.source.location)));
    return json_response(added, Status::created);
  }

  void remove(const Request& request, const Reply& reply) {
    const std::string& name = request.captured.at("name");
    registry.remove(name, [this, name, reply] {
      options.log(LogLevel::info, fmt::format("removed the camera '{}'", name));
      reply.send(json_response(Json::object()));
    });
  }

  const Runtime runtime;
  Events& events;
  CamerasOptions options;
  Previews previews;
  CameraRegistry registry;
};

Cameras::Cameras(Runtime runtime, Repository& repository, Events& events, CamerasOptions options)
    : impl_(std::make_unique<Impl>(std::move(runtime), repository, events, std::move(options))) {}

Cameras::~Cameras() { stop(); }

void Cameras::start() { impl_->registry.start(); }

void Cameras::stop() { impl_->registry.stop(); }

bool Cameras::save_clips(const ClipOptions& options) { return impl_->registry.save_clips(options); }

Json Cameras::list(const Health& health, const Extend& extend) const {
  return impl_->registry.list(health, extend);
}

std::int64_t Cameras::previews_made() const { return impl_->previews.made(); }

void Cameras::add_routes(Router& router) {
  router.add("GET", "/api/cameras", Lane::report, [this](const Request&) {
    return json_response(Json::object({{"cameras", list(impl_->runtime.health())}}));
  });
  router.add("POST", "/api/cameras", Lane::change,
             [this](const Request& request) { return impl_->add(request); });
  router.add("GET", "/api/cameras/{name}", Lane::report, [this](const Request& request) {
    return json_response(impl_->registry.describe(request.captured.at("name")));
  });
  router.add(
      {"DELETE", "/api/cameras/{name}", Lane::change, std::bind_front(&Impl::remove, impl_.get())});
  // Not on a network thread, where a listener's end needs the lock that this holds.
  router.add(
      {"GET", "/api/events", Lane::report, std::bind_front(&Events::subscribe, &impl_->events)});
}

}  // namespace framewell::server
