#include "video/open.hpp"

#include <array>

#include <framewell/pack_file.hpp>

#include "core/fail.hpp"
#include "core/os.hpp"
#include "video/sources.hpp"
#include "video/url.hpp"

namespace framewell {
namespace {

namespace fs = std::filesystem;
using video::Transport;

/// For one source, of which there may be hundreds.
constexpr int most_unpacking_threads = 4;

video::Address url_address(const std::string& url, const std::string& scheme) {
  const std::string name = video::url_name(url);
  const bool rtsp = scheme == "rtsp" || scheme == "rtsps";
  if (!rtsp && scheme != "http" && scheme != "https") {
    fail(ErrorCode::unreadable_source,
         "{}: {} URLs are not supported; use a path, or rtsp, rtsps, http or https", name, scheme);
  }
  std::string location = video::escaped_url(url);
  std::array<char, 2> host{};
  int port = 0;
  av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), &port, nullptr, 0,
               location.c_str());
  // Or a camera that can never be there would be tried for ever.
  if (host[0] == '\0' || port == 0 || port > UINT16_MAX) {
    fail(ErrorCode::unreadable_source, "{}: the URL has no valid host and port; check its form",
         name);
  }
  return {rtsp ? Transport::rtsp : Transport::http, std::move(location), name, name != url};
}

void check_above_zero(std::chrono::milliseconds time, const char* name) {
  if (time.count() <= 0)
    fail(ErrorCode::invalid_argument, "a source's {} must be above zero", name);
}

}  // namespace

std::unique_ptr<Source> open_source(const std::string& source, const SourceOptions& options,
                                    const std::shared_ptr<Device>& device, const Log& log,
                                    const PackerMaker& make_packer) {
  if (source.empty() || source.find('\0') != std::string::npos) {
    fail(ErrorCode::invalid_argument, "a source's name is empty or holds a null character");
  }
  check_above_zero(options.timeout, "timeout");
  check_above_zero(options.max_backoff, "max_backoff");
  check_above_zero(options.max_lag, "max_lag");
  const auto gpu = options.gpu_decode && device->gpu() != Location::host ? device : nullptr;
  if (const std::string scheme = video::scheme_of(source); !scheme.empty()) {
    const auto open = options.reconnect ? video::open_reconnecting : video::open_stream;
    return open(url_address(source, scheme), options, gpu, log);
  }

  std::error_code error;
  const fs::file_status status = fs::status(source, error);
  if (error) {
    const bool may_be_url = !source.starts_with('/') && !source.starts_with('.');
    fail(ErrorCode::unreadable_source, "{}: {}", may_be_url ? video::url_name(source) : source,
         error.message());
  }
  if (fs::is_directory(status)) return video::open_folder(source, options, log);
  if (fs::is_regular_file(status) && fs::is_empty(source, error)) {
    fail(ErrorCode::unreadable_source, "{}: the file is empty", source);
  }
  if (is_packed_file(source)) {
    const Packer packer =
        make_packer({.name = source,
                     .gpu = gpu ? gpu->gpu() : Location::host,
                     .threads = std::min(os::core_count(), most_unpacking_threads)});
    return video::open_packed(source, options, packer, gpu);
  }
  return video::open_stream({.location = source, .name = source}, options, gpu, log);
}

}  // namespace framewell
