#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/message.hpp"
#include "server/http/reply.hpp"

namespace framewell::server {

/// Each has threads and a queue of its own, so that a load or a flood of inference holds up no
/// probe or scrape. Only inference may have a body of over 64 KiB.
enum class Lane {
  at_once,    ///< On a network thread, so it must not wait or compute.
  inference,  ///< It must not wait for the model's answer.
  report,
  change,  ///< It may take minutes, and others of its lane may run beside it.
};

/// What either throws is the answer; see caught_refusal().
using Handler = std::function<void(const Request&, const Reply&)>;
using Responder = std::function<Response(const Request&)>;

struct Route {
  std::string method;   ///< GET also serves HEAD.
  std::string pattern;  ///< As in "/v2/models/{model}/ready".
  Lane lane = Lane::at_once;
  Handler handler;
  bool needs_token = true;
};

class Router {
 public:
  /// Of several that match, the first wins.
  void add(Route route);
  void add(std::string method, std::string pattern, Lane lane, Responder responder);

  /// Fills in Request::captured. Null if none has this path and method.
  const Route* find(Request& request) const;
  /// Those that the request's path takes, as in "GET, POST".
  std::string methods_for(const Request& request) const;

 private:
  struct Entry {
    Route route;
    std::vector<std::string> segments;  ///< Of its pattern.
  };

  std::vector<Entry> routes_;
};

}  // namespace framewell::server
