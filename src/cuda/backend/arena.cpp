#include "cuda/backend/arena.hpp"

#include "cuda/backend/branches.hpp"
#include "cuda/backend/fence.hpp"
#include "cuda/runtime/check.hpp"

namespace framewell::cuda {

namespace {

constexpr int filling = 0x2D;

}  // namespace

Arena::Arena(const Network& network)
    : Arena(network, *std::make_unique<Commons>(), 0, MemoryKind::gpu) {
  fill();
}

Arena::Arena(const Network& network, Commons& commons, int slot)
    : Arena(network, commons, slot, MemoryKind::pinned) {}

Arena::Arena(const Network& network, Commons& commons, int slot, MemoryKind flag_kind)
    : network_(network),
      activations_(commons.block(*network.gpu, MemoryKind::gpu, slot, network.memory.bytes,
                                 {network.name, MemoryPurpose::activations})),
      workspace_(commons.block(*network.gpu, MemoryKind::gpu, slot,
                               network.operations.workspace_bytes(),
                               {network.name, MemoryPurpose::workspace})),
      overflow_(network.gpu->allocate(flag_kind, sizeof(unsigned),
                                      {network.name, MemoryPurpose::workspace})),
      libraries_(network.libraries->borrow()),
      stream_(network.gpu->make_stream()) {}

void Arena::add_holdings(Holdings& holdings) const {
  for (const auto& block : {activations_, workspace_}) holdings[block.get()] = block->size();
}

void Arena::fill() const {
  if (network_.memory.bytes == 0) return;
  check(cudaMemsetAsync(activations_->data(), filling, network_.memory.bytes, native(*stream_)),
        "filling the activations");
}

void Arena::fill_inputs(int first, int end) const {
  for (const graph::Step& entry : network_.program.entries) {
    const graph::Buffer& buffer = network_.program.buffer(entry.output);
    const std::int64_t item_bytes = buffer.elements * size_of(buffer.type);
    if (first == end || item_bytes == 0) continue;
    std::byte* items = activations_->data() + network_.memory.offsets[entry.output.buffer];
    check(cudaMemsetAsync(items + first * item_bytes, filling, (end - first) * item_bytes,
                          native(*stream_)),
          "filling spare inputs");
  }
}

std::byte* Arena::address(const graph::View& view, std::int64_t item) const {
  const graph::Buffer& buffer = network_.program.buffer(view);
  if (buffer.storage == graph::Storage::external) return nullptr;
  std::byte* base = buffer.in_arena() ? activations_->data() + network_.memory.offsets[view.buffer]
                                      : network_.weights[view.buffer]->data();
  return base + (view.offset + item * buffer.item_stride()) * size_of(buffer.type);
}

std::vector<void*> Arena::addresses(const Operation& operation, std::int64_t item) const {
  std::vector<void*> result;
  result.reserve(operation.operands.size());
  for (const graph::View& view : operation.operands) result.push_back(address(view, item));
  return result;
}

void Arena::enter(std::size_t input, const void* tensor, std::int64_t item) const {
  const Operation& entry = network_.operations.entries[input];
  std::vector<void*> operands = addresses(entry, item);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (network_.program.buffer(entry.operands[i]).storage == graph::Storage::external) {
      operands[i] = const_cast<void*>(tensor);
    }
  }
  entry.plans->front()->enqueue({native(*stream_), 1, operands, nullptr, nullptr, overflow()});
}

void Arena::enqueue(const Operation& operation, const Plan& plan, int items) const {
  plan.enqueue({native(*stream_), items * operation.parts, addresses(operation, 0),
                libraries_.get(), workspace_->data() + operation.workspace_offset, overflow()});
}

void Arena::enqueue(int bucket) const {
  const std::vector<Operation>& operations = network_.operations.buckets.at(bucket);
  enqueue_branches(native(*stream_), network_.operations.turns, [&](std::size_t step) {
    const Plan& plan = *operations[step].plans->front();
    if (!plan.is_generated()) fence(native(*stream_));
    enqueue(operations[step], plan, bucket);
    for (const Operation& scan : operations[step].scans)
      enqueue(scan, *scan.plans->front(), bucket);
  });
}

}  // namespace framewell::cuda
