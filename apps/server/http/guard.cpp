#include "server/http/guard.hpp"

#include <algorithm>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/beast/core/string.hpp>

namespace framewell::server {
namespace {

using boost::beast::iequals;

std::string_view without_port(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return host;
}

/// Its time tells nothing of how much was right.
bool equals_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t at = 0; at < given.size(); ++at)
    difference |= static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
  return difference == 0;
}

}  // namespace

Guard::Guard(std::string token, std::vector<std::string> host_names)
    : token_(std::move(token)), host_names_(std::move(host_names)) {
  host_names_.emplace_back("localhost");
  host_names_.push_back(boost::asio::ip::host_name());
}

// A site can point a name of its own at this server, but it cannot be the origin of an address.
bool Guard::is_own(std::string_view host) const {
  const std::string_view name = without_port(host);
  boost::system::error_code not_an_address;
  boost::asio::ip::make_address(name, not_an_address);
  return !not_an_address || std::ranges::any_of(host_names_, [name](const std::string& own) {
    return iequals(without_port(own), name);
  });
}

// Quotes are short, as a network thread searches them for passwords, for anyone who asks.
void Guard::check_sender(const Request& request) const {
  const auto host = request.header("host");
  if (host && !is_own(*host)) {
    refuse(Status::forbidden,
           "the server does not go by the name '{:.255}'; call it by its address, or start it with "
           "--allow-host",
           without_port(*host));
  }
  const auto origin = request.header("origin");
  const auto is_origin = [&](std::string_view scheme) {
    return host && iequals(*origin, fmt::format("{}://{}", scheme, *host));
  };
  if (origin && !is_origin("http") && !is_origin("https"))
    refuse(Status::forbidden, "a page from the origin '{:.255}' may not call this server", *origin);

  // A picture or a script that another site embeds sends no Origin. A link may be followed.
  const std::string_view site = request.header("sec-fetch-site").value_or("none");
  const bool is_link = request.method == "GET" && request.header("sec-fetch-dest") == "document";
  if (site != "none" && site != "same-origin" && !is_link)
    refuse(Status::forbidden, "a page from another origin may not call this server");
}

void Guard::check_token(const Request& request) const {
  if (token_.empty()) return;
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view given = request.header("authorization").value_or("");
  if (!iequals(given.substr(0, scheme.size()), scheme))
    refuse(Status::unauthorized, "send the server's token as `Authorization: Bearer TOKEN`");
  if (!equals_secret(given.substr(scheme.size()), token_))
    refuse(Status::unauthorized, "the token is wrong");
}

}  // namespace framewell::server
