#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <framewell/health.hpp>
#include <framewell/result.hpp>

#include "core/clock.hpp"
#include "core/log.hpp"

namespace framewell::health {

/// Where one model reports. Safe from any thread, and cheap enough for every request.
class ModelRecord {
 public:
  /// A batch that runs. One that goes without done() has failed, and teaches nothing.
  class Flight {
   public:
    virtual ~Flight() = default;
    /// The network's time alone, since the other stages' depends on what the frames show.
    virtual void done(double network_ms) = 0;
  };

  virtual ~ModelRecord() = default;

  /// Batches of one `shape`, padded size and GPU are expected to take alike. A model that is loaded
  /// again has a new `generation`, and so new expectations.
  struct Batch {
    std::string shape;
    int size = 0;
    int padded_size = 0;
    int gpu = Location::host;
    std::uint64_t generation = 0;
    double warm_up_ms = 0;  ///< What such a batch took at warm-up; 0 where unknown.
  };
  /// Call it once the batch is admitted, as flights that overlap are taken to share their GPU.
  virtual std::unique_ptr<Flight> begin(const Batch& batch) = 0;
  /// Every request ends here. ErrorCode::deadline_exceeded and queue_full count as drops.
  virtual void finish(const Result& result) = 0;
};

/// Where one source of a pipeline reports. Safe from any thread.
class CameraRecord {
 public:
  virtual ~CameraRecord() = default;

  /// Going from reconnecting to streaming counts a reconnection.
  virtual void set_state(CameraState state) = 0;
  /// Gaps are watched for only in a live one. The rate is 0 where unknown.
  virtual void describe(int gpu, bool live, double frame_rate) = 0;
  virtual void receive(std::int64_t frames) = 0;
  virtual void drop(DropReason reason, std::int64_t frames) = 0;
  /// Of a frame, or of the source itself.
  virtual void fail(const Error& error) = 0;
  virtual void answer(const Timing& timing) = 0;
  virtual void show_replay(const ReplayHealth& replay) = 0;
};

/// A runtime's records, and the thread that watches them. A record is in the snapshot for as long
/// as anyone holds it, and may outlive the board. Safe from any thread.
class Board {
 public:
  /// Called at each look, on the board's thread, and for each snapshot. It asks each GPU whether it
  /// still works. Once the board's destructor has begun, no call begins.
  using Devices = std::function<std::vector<DeviceHealth>()>;

  /// Throws ErrorCode::invalid_argument for a wrong option.
  Board(const HealthOptions& options, Devices devices, Log log);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  /// Waits for a running callback, unless that is the caller.
  ~Board();

  /// Models of one name share a record, as they share an account in the ledger.
  std::shared_ptr<ModelRecord> model(const std::string& name);
  std::shared_ptr<CameraRecord> camera(const std::string& name);

  Health snapshot() const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
  std::thread thread_;
};

}  // namespace framewell::health
