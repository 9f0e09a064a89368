#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <framewell/result.hpp>

#include "backend/commons.hpp"
#include "backend/gpu_outputs.hpp"
#include "core/log.hpp"
#include "device/transfer.hpp"
#include "graph/graph.hpp"
#include "heads/head.hpp"

namespace framewell {

namespace graph {
struct Program;
}

/// One model at one set of input shapes.
///
/// An item is one run of the model at `inputs`. A back end runs a batch of items side by side as if
/// each were alone, which is how an export with batch 1 baked in gets batched. An export with a
/// fixed batch of N takes N frames as one item.
struct Compilation {
  std::string name;
  std::shared_ptr<const graph::Graph> graph;
  std::vector<Shape> inputs;
  std::optional<VisionSpec> vision;  ///< Set where it also takes frames.
  std::vector<int> buckets;          ///< Counts of items, rising. A batch is padded to the next.
  int slots = 2;
  Precision precision = Precision::float16;
  std::set<std::string> precise;  ///< Nodes that run in float32 whatever the precision.
  bool cuda_graphs = true;
  std::filesystem::path cache;  ///< Empty for none.
  /// Each input is one row of an open first axis, and graph::rows_are_independent holds. It is
  /// worked out only for a back end that does not specialise.
  bool independent_rows = false;
  /// Other shapes are being served, so what is slow should stay out of the slots' shared memory.
  bool beside_traffic = false;
  std::shared_ptr<Commons> commons = std::make_shared<Commons>();
  /// If set and not empty, this very compilation lowered already. A back end may take its contents.
  std::shared_ptr<graph::Program> lowered;
};

struct FrameJob {
  Frame frame;  ///< From Transfer::to_device.
  const RequestOptions* options = nullptr;
  Result* result = nullptr;
  Region region;
  Destination destination;
};

struct TensorJob {
  std::vector<DeviceTensor> inputs;  ///< One item, in the model's order and types.
  Result* result = nullptr;
  Destination destination;
};

/// Room for one batch in flight, for one thread at a time. Slots of one index in a model's
/// executables share memory, so on a back end that specialises they take turns. A run returns once
/// the batch is done and the results are filled, with their three stage times. If it throws, they
/// all have failed.
class Slot {
 public:
  virtual ~Slot() = default;

  virtual void run(std::span<const FrameJob> jobs) = 0;
  virtual void run(std::span<const TensorJob> jobs) = 0;
  /// Whether float16 met an infinity or NaN in the last run, whose results are then not to be
  /// trusted.
  virtual bool overflowed() const { return false; }
};

/// The bytes that an executable keeps alive, by their owner's address, since others may share them.
using Holdings = std::map<const void*, std::int64_t>;

/// The first run of each kind, bucket and slot may be slow: it is what captures a graph.
class Executable {
 public:
  virtual ~Executable() = default;

  virtual Slot& slot(int index) = 0;
  /// The most items that it runs side by side.
  virtual int max_items() const = 0;
  virtual std::int64_t captures() const = 0;
  virtual Holdings holdings() const = 0;
  /// See Engine::prepare. The frame is from Transfer::to_device. Safe from any thread.
  virtual Tensor prepare(const Frame& frame, const Region& region) = 0;
  /// See Engine::profile. Safe from any thread.
  virtual std::vector<LayerTime> profile(int /*items*/) {
    throw Error(ErrorCode::unsupported, "only the cuda back end can time a model's layers");
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Where it wants its jobs' frames and tensors.
  virtual std::shared_ptr<Device> device() const = 0;
  /// Throws ErrorCode::unsupported for a model that it cannot take. Safe from any thread.
  virtual std::unique_ptr<Executable> compile(const Compilation& compilation) = 0;
  /// Whether each set of shapes, slot and kind of job has a slow first run of its own.
  virtual bool specialises() const { return true; }
};

}  // namespace framewell
