#include "server/cameras/event_filter.hpp"

#include "server/cameras/locations.hpp"
#include "server/http/target.hpp"

namespace framewell::server {
namespace {

Topic topic_named(std::string_view name) {
  if (name == "result") return Topic::result;
  if (name == "health") return Topic::health;
  if (name == "preview") return Topic::preview;
  refuse(Status::bad_request, "there are no events of the kind '{}'; use result, health or preview",
         less_password(std::string(name)));
}

}  // namespace

EventFilter::EventFilter(const Request& request) {
  for (const auto& [key, value] : request.query) {
    if (key == "camera") {
      cameras_.insert(value);
    } else if (key == "kinds") {
      for (const std::string_view name : pieces_of(value, ',')) topics_.insert(topic_named(name));
    } else {
      refuse(Status::bad_request, "there is no parameter '{}'; use kinds or camera",
             less_password(key));
    }
  }
  if (topics_.empty()) topics_ = {Topic::result, Topic::health};
}

}  // namespace framewell::server
