#include "server/http/router.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "server/http/target.hpp"

namespace framewell::server {
namespace {

bool has_path(const std::vector<std::string>& segments, const Request& request) {
  return std::ranges::equal(segments, request.path,
                            [](std::string_view wanted, const std::string& given) {
                              return wanted.starts_with('{') ? !given.empty() : wanted == given;
                            });
}

}  // namespace

void Router::add(Route route) {
  const auto pieces = pieces_of(std::string_view(route.pattern).substr(1), '/');
  std::vector<std::string> segments(pieces.begin(), pieces.end());
  routes_.push_back({std::move(route), std::move(segments)});
}

void Router::add(std::string method, std::string pattern, Lane lane, Responder responder) {
  add({std::move(method), std::move(pattern), lane,
       [responder = std::move(responder)](const Request& request, const Reply& reply) {
         reply.send(responder(request));
       }});
}

const Route* Router::find(Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  for (const auto& [route, segments] : routes_) {
    if (route.method != method || !has_path(segments, request)) continue;
    auto given = request.path.begin();
    for (const std::string_view wanted : segments) {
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
  for (const auto& [route, segments] : routes_) {
    if (has_path(segments, request)) methods.insert(route.method);
  }
  return fmt::format("{}", fmt::join(methods, ", "));
}

}  // namespace framewell::server
