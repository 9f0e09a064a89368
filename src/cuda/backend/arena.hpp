#pragma once

#include <memory>

#include "cuda/backend/network.hpp"

namespace framewell::cuda {

/// The memory, stream and library handles for one batch of a network. Call it with the GPU current.
class Arena {
 public:
  /// With memory of its own, filled.
  explicit Arena(const Network& network);
  /// In the memory that the model's shapes take turns at, so nothing in it lasts between batches.
  Arena(const Network& network, Commons& commons, int slot);

  Stream& stream() const { return *stream_; }
  /// See Launch::overflow. A slot's is in pinned memory, where the host clears and reads it with no
  /// copy. Any other's stays on the GPU, as writes across the bus would disturb the tuning.
  unsigned* overflow() const { return reinterpret_cast<unsigned*>(overflow_.data()); }
  /// Of a view's first element.
  std::byte* address(const graph::View& view, std::int64_t item = 0) const;

  void add_holdings(Holdings& holdings) const;

  /// With a pattern that as floats is small, finite and not zero, on which tensor cores would run
  /// unrealistically fast.
  void fill() const;
  /// The same for the inputs of a bucket's spare items.
  void fill_inputs(int first, int end) const;
  /// Writes one item of one input, from a dense tensor on the GPU.
  void enter(std::size_t input, const void* tensor, std::int64_t item) const;
  /// One step with no fence, as for timing it.
  void enqueue(const Operation& operation, const Plan& plan, int items) const;
  /// Every step. Can be captured.
  void enqueue(int bucket) const;

 private:
  Arena(const Network& network, Commons& commons, int slot, MemoryKind flag_kind);

  std::vector<void*> addresses(const Operation& operation, std::int64_t item) const;

  const Network& network_;
  std::shared_ptr<const Buffer> activations_;
  std::shared_ptr<const Buffer> workspace_;
  Buffer overflow_;
  std::shared_ptr<Libraries> libraries_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace framewell::cuda
