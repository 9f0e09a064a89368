#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "video/backoff.hpp"
#include "video/sources.hpp"
#include "video/wait.hpp"

namespace framewell::video {
namespace {

/// Joins one connection after another into one source.
class CameraSource final : public Source {
 public:
  CameraSource(Address address, const SourceOptions& options, std::shared_ptr<Device> gpu, Log log)
      : address_(std::move(address)),
        options_(options),
        gpu_(std::move(gpu)),
        log_(std::move(log)),
        info_{.name = address_.name, .live = true, .gpu = gpu_ ? gpu_->gpu() : Location::host},
        backoff_(std::min<Seconds>(options.max_backoff, std::chrono::hours(24)),
                 std::random_device()()),
        is_camera_(address_.transport == Transport::rtsp || options.realtime) {
    try {
      connect();
    } catch (const Error& error) {
      if (!may_mend(error)) throw;
      unreported_ = plan_retry(error);
    }
  }

  std::optional<SourceFrame> read() override {
    if (unreported_) throw Error(*std::exchange(unreported_, std::nullopt));
    try {
      if (retry_at_) reconnect();
      if (!connection_) return std::nullopt;
      std::optional<SourceFrame> frame = connection_->read();
      take_info(*connection_);
      if (frame && is_camera_) count_on(*frame);
      return frame;
    } catch (const Error& error) {
      if (connection_) skipped_ += std::exchange(connection_, nullptr)->info().skipped_at_end;
      if (may_mend(error)) throw plan_retry(error);
      info_.reconnecting = false;
      info_.skipped_at_end = skipped_;
      throw;
    }
  }

  const SourceInfo& info() const noexcept override { return info_; }

 private:
  void connect() {
    std::unique_ptr<Source> connection = open_stream(address_, options_, gpu_, log_);
    // A snapshot that is polled is a camera too, unless it stands in for a stream.
    const bool polled =
        options_.loop && connection->info().still && (!has_connected_ || info_.still);
    const bool live = is_camera(*connection) || polled;
    // A camera that is starting up may answer with a placeholder, whose end is not the camera's.
    if (has_connected_ && !live) {
      fail(ErrorCode::io, "{}: the camera sent a file in place of its stream", info_.name);
    }
    has_connected_ = true;
    is_camera_ = live;
    take_info(*connection);
    connection_ = std::move(connection);
  }

  void take_info(const Source& connection) {
    std::string earlier_loss = std::move(info_.conversion_loss);
    info_ = connection.info();
    if (!earlier_loss.empty()) info_.conversion_loss = std::move(earlier_loss);
  }

  void reconnect() {
    if (!wait_until(*std::exchange(retry_at_, std::nullopt), options_.cancelled)) {
      fail(ErrorCode::cancelled, "{}: reading was cancelled", info_.name);
    }
    connect();
  }

  bool may_mend(const Error& error) const {
    // A camera that has let us in before may refuse for a while as it starts up.
    if (!is_camera_ || (!has_connected_ && dynamic_cast<const Refusal*>(&error))) return false;
    const ErrorCode code = error.code();
    return code == ErrorCode::unreadable_source || code == ErrorCode::io ||
           code == ErrorCode::deadline_exceeded || code == ErrorCode::out_of_memory;
  }

  Error plan_retry(const Error& error) {
    const Seconds wait = backoff_.next(first_ ? *last_ - *first_ : Clock::duration(0));
    first_.reset();
    retry_at_ = after(Clock::now(), wait);
    info_.reconnecting = true;
    return {error.code(), fmt::format("{}; trying again in {:.1f} s", error.what(), wait.count())};
  }

  /// The time between two connections is the time that passed.
  void count_on(SourceFrame& frame) {
    if (!first_) {
      first_ = frame.decoded;
      time_origin_ = last_ ? last_time_ + Seconds(frame.decoded - *last_).count() : 0;
    }
    last_ = frame.decoded;
    last_time_ = frame.time += time_origin_;
    frame.skipped += std::exchange(skipped_, 0);
    frames_ += frame.skipped;
    frame.index = frames_++;
  }

  Address address_;
  SourceOptions options_;
  std::shared_ptr<Device> gpu_;
  Log log_;
  SourceInfo info_;
  Backoff backoff_;
  bool is_camera_;
  bool has_connected_ = false;
  std::unique_ptr<Source> connection_;
  std::optional<Error> unreported_;  ///< The first try's, for the first read.
  std::optional<Deadline> retry_at_;
  std::optional<Deadline> first_;  ///< When this connection's first frame was decoded.
  std::optional<Deadline> last_;   ///< When the last one of any connection was.
  double last_time_ = 0;
  double time_origin_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t skipped_ = 0;  ///< After an earlier connection's last frame.
};

}  // namespace

std::unique_ptr<Source> open_reconnecting(const Address& address, const SourceOptions& options,
                                          const std::shared_ptr<Device>& gpu, const Log& log) {
  return std::make_unique<CameraSource>(address, options, gpu, log);
}

}  // namespace framewell::video
