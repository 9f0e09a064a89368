#pragma once

#include <set>
#include <string>

#include "server/http/message.hpp"

namespace framewell::server {

/// The kinds of event that a listener can ask for.
enum class Topic { result, health, preview };

/// What one listener has asked for.
class EventFilter {
 public:
  /// From `kinds` and `camera` in its query. Throws a Refusal.
  explicit EventFilter(const Request& request);

  bool takes(Topic topic) const { return topics_.contains(topic); }
  bool takes(Topic topic, const std::string& camera) const {
    return takes(topic) && (cameras_.empty() || cameras_.contains(camera));
  }

 private:
  std::set<Topic> topics_;
  std::set<std::string> cameras_;
};

}  // namespace framewell::server
