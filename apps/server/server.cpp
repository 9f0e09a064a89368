#include "server/server.hpp"

#include "server/page/routes.hpp"
#include "server/pictures/routes.hpp"
#include "server/protocol/routes.hpp"
#include "server/reports/routes.hpp"

namespace framewell::server {

Server::Server(const Runtime& runtime, Listener& listener, Events& events,
               const ServerOptions& options)
    : listener_(listener),
      models_(runtime, options.models),
      cameras_(runtime, models_, events, options.cameras) {
  for (const auto& [name, model] : options.models.models) first_models_.push_back(name);
  models_.set_starting(true);
  Router router;
  add_protocol_routes(router, runtime, models_, options.request, options.max_pixels);
  add_picture_routes(router, models_, options.request, options.max_pixels);
  cameras_.add_routes(router);
  add_report_routes(router, runtime, models_, cameras_, listener_);
  add_page_routes(router);
  listener_.start(std::move(router));
}

Server::~Server() { stop(); }

void Server::start() {
  for (const std::string& name : first_models_) models_.load(name);
  cameras_.start();
  models_.set_starting(false);
}

void Server::stop() {
  models_.cancel_loads();
  // First, so that those who listen get the cameras' last results.
  cameras_.stop();
  listener_.stop();
}

}  // namespace framewell::server
