#include "server/http/wire.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/chrono.h>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>

#include "server/http/target.hpp"

namespace framewell::server {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::size_t most_header_bytes = 32 << 10;
constexpr std::size_t most_buffered_bytes = 64 << 10;
/// The kernel would otherwise keep megabytes of stale events for a slow listener.
constexpr int event_socket_bytes = 128 << 10;
constexpr std::chrono::seconds linger_time{5};
constexpr std::chrono::seconds last_words_time{1};
/// For a client that connected just as the server stopped.
constexpr std::chrono::seconds first_words_time{1};

auto noting(error_code& error) { return asio::redirect_error(asio::use_awaitable, error); }

/// What a client is allowed for so many bytes, beyond the patience: they may come at 100 kB/s.
Wire::Clock::duration time_for(std::size_t bytes) { return std::chrono::microseconds(10 * bytes); }

/// For bytes that are thrown away. Under MSG_TRUNC, Linux does not even copy them there.
asio::mutable_buffer scrap(std::uint64_t most) {
  thread_local std::vector<std::byte> bytes(1 << 20);
  return asio::buffer(bytes, most);
}

std::string header_text(const Response& response, std::string_view framing, bool last) {
  const auto code = static_cast<unsigned>(response.status);
  std::string text = fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {:%a, %d %b %Y %T} GMT\r\nConnection: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n{}",
      code, std::string_view(http::obsolete_reason(http::int_to_status(code))),
      fmt::gmtime(std::time(nullptr)), last ? "close" : "keep-alive", framing);
  if (!response.type.empty()) text += fmt::format("Content-Type: {}\r\n", response.type);
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n";
}

}  // namespace

Wire::Wire(Socket socket, Clock::duration patience)
    : socket_(std::move(socket)),
      patience_(patience),
      timer_(socket_.get_executor(), Clock::time_point::max()),
      buffer_(most_buffered_bytes) {
  error_code ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
}

// Most deadlines are only put off, which costs nothing until the timer finds that out.
void Wire::allow(Clock::duration time) {
  deadline_ = Clock::now() + std::min(time, longest_step_.value_or(time));
  if (deadline_ < timer_.expiry()) watch();
}

void Wire::allow_more_for(std::size_t bytes) {
  if (!longest_step_) deadline_ += time_for(bytes);
}

void Wire::hurry(Clock::duration longest_step) {
  longest_step_ = longest_step;
  error_code ignored;
  if (awaiting_ && is_idle()) socket_.cancel(ignored);
  if (deadline_ == Clock::time_point::max()) return;
  allow(awaiting_ ? first_words_time : deadline_ - Clock::now());
}

bool Wire::is_idle() const {
  error_code ignored;
  return has_asked_ && socket_.available(ignored) == 0;
}

void Wire::watch() {
  if (!socket_.is_open()) return;
  timer_.expires_at(deadline_);
  timer_.async_wait([this, self = shared_from_this()](error_code error) {
    if (error) return;
    if (Clock::now() >= deadline_) {
      if (std::exchange(late_, true)) return close();
      // A read now fails, and there is a moment to tell the client why.
      socket_.shutdown(Socket::shutdown_receive, error);
      deadline_ = Clock::now() + last_words_time;
    }
    watch();
  });
}

void Wire::close() {
  error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
}

awaitable<bool> Wire::await_request(Clock::duration longest) {
  parser_.reset();
  unread_.reset();
  if (buffer_.size() > 0) co_return true;
  if (longest_step_ && is_idle()) co_return false;
  allow(longest_step_ ? first_words_time : longest);
  error_code error;
  awaiting_ = true;
  buffer_.commit(co_await socket_.async_read_some(buffer_.prepare(2048), noting(error)));
  awaiting_ = false;
  has_asked_ = true;
  co_return !error;
}

void Wire::refuse_reading(const error_code& error) const {
  if (late_) refuse(Status::too_slow, "the request came too slowly");
  if (error == http::error::header_limit)
    refuse(Status::header_too_large, "the header is over {} bytes", most_header_bytes);
  if (error == asio::error::eof || error == http::error::partial_message)
    refuse(Status::bad_request, "the request is cut short");
  refuse(Status::bad_request, "the request is not plain HTTP/1.1: {}", error.message());
}

awaitable<Request> Wire::read_header() {
  allow(patience_);
  parser_.emplace();
  parser_->header_limit(most_header_bytes);
  parser_->body_limit(UINT64_MAX);
  error_code error;
  co_await http::async_read_header(socket_, buffer_, *parser_, noting(error));
  if (error) refuse_reading(error);
  deadline_ = Clock::time_point::max();

  const auto& message = parser_->get();
  Request request;
  request.method = message.method_string();
  for (const auto& field : message) {
    std::string name = field.name_string();
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    const auto [entry, is_new] = request.headers.try_emplace(std::move(name));
    entry->second.append(is_new ? "" : ", ").append(field.value());
  }
  if (const auto coding = request.header("transfer-encoding")) {
    if (!boost::beast::iequals(*coding, "chunked"))
      refuse(Status::bad_request, "the Transfer-Encoding '{:.255}' is not chunked", *coding);
  } else {
    unread_ = parser_->content_length().value_or(0);
  }
  awaits_continue_ = boost::beast::iequals(request.header("expect").value_or(""), "100-continue");
  read_target(message.target(), request);
  co_return request;
}

awaitable<std::size_t> Wire::read_some(std::span<std::byte> place, std::uint64_t most) {
  const auto to = place.empty() ? scrap(most) : asio::buffer(place.data(), most);
  std::size_t count = asio::buffer_copy(to, buffer_.data());
  buffer_.consume(count);
  if (count == 0) {
    error_code error;
    count = co_await socket_.async_receive(to, place.empty() ? MSG_TRUNC : 0, noting(error));
    if (error) refuse_reading(error);
  }
  allow_more_for(count);
  co_return count;
}

awaitable<SharedBytes> Wire::read_chunks(BodyPool& pool) {
  buffer_.reserve(most_buffered_bytes);
  GrowingBody body(pool);
  while (!parser_->is_done()) {
    const std::span<std::byte> space = body.space();
    auto& place = parser_->get().body();
    place.data = space.data();
    place.size = space.size();
    error_code error;
    co_await http::async_read_some(socket_, buffer_, *parser_, noting(error));
    if (error && error != http::error::need_buffer) refuse_reading(error);
    body.add(space.size() - place.size);
    allow_more_for(space.size() - place.size);
  }
  unread_ = 0;
  co_return body.finish();
}

// The parser would copy the body through its buffer, 64 KiB at a time.
awaitable<SharedBytes> Wire::read_body(BodyPool& pool) {
  BodyPool::Room room = pool.take(unread_.value_or(0));
  if (std::exchange(awaits_continue_, false)) {
    constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    std::vector<asio::const_buffer> parts{asio::buffer(go_on)};
    co_await send(std::move(parts));
  }
  allow(patience_);
  SharedBytes body{room.bytes, std::move(room.owner)};
  if (!unread_) body = co_await read_chunks(pool);
  // After a failure, nothing more can be read.
  for (std::uint64_t left = *std::exchange(unread_, std::nullopt); left > 0;)
    left -= co_await read_some(room.bytes.last(left), left);
  unread_ = 0;
  deadline_ = Clock::time_point::max();
  co_return body;
}

bool Wire::can_go_on(std::uint64_t most_to_skip) const {
  return unread_ && *unread_ <= most_to_skip && !awaits_continue_ && !late_ &&
         parser_->keep_alive();
}

awaitable<void> Wire::skip_body() {
  allow(patience_);
  while (*unread_ > 0) *unread_ -= co_await read_some(std::span<std::byte>(), *unread_);
}

bool Wire::asks(http::verb method) const {
  return parser_ && parser_->is_header_done() && parser_->get().method() == method;
}

awaitable<void> Wire::send(std::vector<asio::const_buffer> parts) {
  allow(patience_ + time_for(asio::buffer_size(parts)));
  co_await asio::async_write(socket_, parts, asio::use_awaitable);
  deadline_ = Clock::time_point::max();
}

awaitable<void> Wire::write(const Response& response, bool last) {
  std::vector<asio::const_buffer> parts{{}, asio::buffer(response.body)};
  for (const SharedBytes& part : response.tail) parts.push_back(asio::buffer(part.text()));
  const std::string header =
      header_text(response, fmt::format("Content-Length: {}\r\n", asio::buffer_size(parts)), last);
  parts[0] = asio::buffer(header);
  if (asks(http::verb::head)) parts.resize(1);
  co_await send(std::move(parts));
}

awaitable<bool> Wire::begin_events() {
  socket_.set_option(Socket::send_buffer_size(event_socket_bytes));
  const std::string header =
      header_text({.type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}},
                  parser_->get().version() > 10 ? "Transfer-Encoding: chunked\r\n" : "", true);
  std::vector<asio::const_buffer> parts{asio::buffer(header)};
  co_await send(std::move(parts));
  co_return !asks(http::verb::head);
}

awaitable<void> Wire::write_events(std::string text) {
  if (parser_->get().version() > 10) text = fmt::format("{:x}\r\n{}\r\n", text.size(), text);
  std::vector<asio::const_buffer> parts{asio::buffer(text)};
  co_await send(std::move(parts));
}

awaitable<void> Wire::await_hangup() {
  for (error_code error; !error;)
    co_await socket_.async_receive(scrap(UINT64_MAX), MSG_TRUNC, noting(error));
}

awaitable<void> Wire::linger() {
  if (unread_ == 0U && buffer_.size() == 0 && socket_.available() == 0) co_return;
  socket_.shutdown(Socket::shutdown_send);
  allow(linger_time);
  co_await await_hangup();
}

}  // namespace framewell::server
