#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "server/http/feed.hpp"
#include "server/http/site.hpp"

namespace framewell::server {

using Answer = std::variant<Response, std::shared_ptr<Feed>>;

/// How a handler reaches its connection, from any thread.
struct Recipient {
  std::function<void(Answer)> deliver;
  std::function<void()> wake;  ///< For a Feed.
};

/// Runs the route's handler on its lane. Whatever that does, exactly one answer is delivered.
void start_exchange(Site& site, const Route& route, Request request, Recipient recipient);

}  // namespace framewell::server
