#include "server/http/router.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "server/http/target.hpp"

namespace framewell::server {
namespace {

std::vector<std::string_view> segments_of(const Route& route) {
  return pieces_of(std::string_view(route.pattern).substr(1), '/');
}

bool has_path(const Route& route, const Request& request) {
  return std::ranges::equal(segments_of(route), request.path,
                            [](std::string_view wanted, const std::string& given) {
                              return wanted.starts_with('{') ? !given.empty() : wanted == given;
                            });
}

}  // namespace

void Router::add(Route route) { routes_.push_back(std::move(route)); }

void Router::add(std::string method, std::string pattern, Lane lane, Responder responder) {
  add({std::move(method), std::move(pattern), lane,
       [responder = std::move(responder)](const Request& request, const Reply& reply) {
         reply.send(responder(request));
       }});
}

const Route* Router::find(Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  for (const Route& route : routes_) {
    if (route.method != method || !has_path(route, request)) continue;
    auto given = request.path.begin();
    for (const std::string_view wanted : segments_of(route)) {
      if (wanted.starts_with('{'))
        request.captured.emplace(wanted.substr(1, wanted.size() - 2), *given);
      ++given;
    }
    return &route;
  }
  return nullptr;
}

std::string Router::methods_for(const Request& request) const {
  std::set<std::string_view> methods;
  for (const Route& route : routes_) {
    if (has_path(route, request)) methods.insert(route.method);
  }
  return fmt::format("{}", fmt::join(methods, ", "));
}

}  // namespace framewell::server
