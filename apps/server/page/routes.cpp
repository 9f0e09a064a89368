#include "server/page/routes.hpp"

#include <filesystem>
#include <map>

namespace framewell::server {
namespace {

// Trusted types have the browser refuse to parse any string as markup.
constexpr const char* page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

Response page_file(const std::filesystem::path& name, std::string_view content) {
  const std::map<std::filesystem::path, std::string> types{{".html", "text/html"},
                                                           {".css", "text/css"},
                                                           {".js", "text/javascript"},
                                                           {".svg", "image/svg+xml"}};
  Response response;
  response.type = types.at(name.extension()) + "; charset=utf-8";
  response.headers = {{"Content-Security-Policy", page_policy}};
  response.tail = {{std::as_bytes(std::span(content)), nullptr}};
  return response;
}

}  // namespace

void add_page_routes(Router& router) {
  using namespace std::string_view_literals;
  const std::map<std::string, std::string_view> files{
#include "page_files.inc"
  };
  for (const auto& [name, content] : files) {
    const Response response = page_file(name, content);
    router.add({.method = "GET",
                .pattern = name == "index.html" ? "/" : "/page/" + name,
                .handler = [response](const Request&, const Reply& reply) { reply.send(response); },
                .needs_token = false});
  }
}

}  // namespace framewell::server
