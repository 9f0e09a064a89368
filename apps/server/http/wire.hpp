#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "server/http/bodies.hpp"

namespace framewell::server {

namespace asio = boost::asio;
using asio::awaitable;
using Socket = asio::ip::tcp::socket;

/// One client's socket, as HTTP/1.1 messages that each have a deadline. It belongs to its socket's
/// thread. Reading throws a Refusal, and writing a system_error.
class Wire : public std::enable_shared_from_this<Wire> {
 public:
  using Clock = std::chrono::steady_clock;

  Wire(Socket socket, Clock::duration patience);

  asio::any_io_executor executor() { return socket_.get_executor(); }

  /// Returns whether a request has begun, by the end of `longest`.
  awaitable<bool> await_request(Clock::duration longest);
  awaitable<Request> read_header();
  awaitable<SharedBytes> read_body(BodyPool& pool);
  /// Whether another request can follow, once what is left of this one's body is skipped.
  bool can_go_on(std::uint64_t most_to_skip) const;
  awaitable<void> skip_body();

  awaitable<void> write(const Response& response, bool last);
  /// Returns false if the client wants no more than the header.
  awaitable<bool> begin_events();
  /// Empty text ends them.
  awaitable<void> write_events(std::string text);

  awaitable<void> await_hangup();
  /// Closing on unread bytes would reset the connection, and the client would lose its answer.
  awaitable<void> linger();
  /// From now on no step may take longer, however large it is, and no later request is awaited.
  void hurry(Clock::duration longest_step);
  void close();

 private:
  void allow(Clock::duration time);
  void allow_more_for(std::size_t bytes);
  bool is_idle() const;
  void watch();
  [[noreturn]] void refuse_reading(const boost::system::error_code& error) const;
  /// At least one byte of a body whose length is known. Without a place, they are thrown away.
  awaitable<std::size_t> read_some(std::span<std::byte> place, std::uint64_t most);
  awaitable<SharedBytes> read_chunks(BodyPool& pool);
  awaitable<void> send(std::vector<asio::const_buffer> parts);
  bool asks(boost::beast::http::verb method) const;

  Socket socket_;
  Clock::duration patience_;
  asio::steady_timer timer_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::optional<Clock::duration> longest_step_;  ///< Set once it is hurried.
  bool late_ = false;
  bool awaiting_ = false;
  bool has_asked_ = false;
  boost::beast::flat_buffer buffer_;
  std::optional<boost::beast::http::request_parser<boost::beast::http::buffer_body>> parser_;
  std::optional<std::uint64_t> unread_;  ///< Of the body. Unset where its end is unknown.
  bool awaits_continue_ = false;
};

}  // namespace framewell::server
