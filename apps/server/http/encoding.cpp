#include "server/http/encoding.hpp"

#include <zlib.h>

#include <new>

#include <boost/beast/core/string.hpp>

namespace framewell::server {
namespace {

constexpr int gzip_or_zlib = MAX_WBITS + 32;

SharedBytes inflated(std::span<const std::byte> packed, BodyPool& pool) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(packed.data())),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, gzip_or_zlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  GrowingBody body(pool);
  for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in > 0;) {
    // A gzip file may have several members.
    if (status == Z_STREAM_END) inflateReset(&stream);
    const std::span<std::byte> space = body.space();
    stream.next_out = reinterpret_cast<Bytef*>(space.data());
    stream.avail_out = static_cast<uInt>(space.size());
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      refuse(Status::bad_request, "the body does not match its Content-Encoding: {}",
             stream.msg != nullptr ? stream.msg : "it is cut short");
    }
    body.add(space.size() - stream.avail_out);
  }
  return body.finish();
}

}  // namespace

void decode_body(Request& request, BodyPool& pool) {
  const std::string_view name = request.header("content-encoding").value_or("identity");
  const auto is = [name](std::string_view known) { return boost::beast::iequals(name, known); };
  if (is("identity") || request.body.bytes.empty()) return;
  if (!is("gzip") && !is("deflate"))
    refuse(Status::wrong_media, "the Content-Encoding '{:.255}' is neither gzip nor deflate", name);
  request.body = inflated(request.body.bytes, pool);
}

}  // namespace framewell::server
