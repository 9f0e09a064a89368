#include "cuda/backend/weights.hpp"

#include <algorithm>
#include <utility>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "device/staging.hpp"

namespace framewell::cuda {

Weights upload_weights(Gpu& gpu, const std::string& owner, graph::Program& program,
                       const Operations& operations) {
  Weights weights{{}, std::vector<std::int64_t>(program.buffers.size(), -1)};
  std::int64_t total = 0;
  // Every bucket reads the same constants.
  for (const auto* list : {&operations.entries, &operations.buckets.begin()->second}) {
    for (const Operation& operation : *list) {
      for (const graph::View& view : operation.operands) {
        const graph::Buffer& buffer = program.buffer(view);
        if (buffer.storage != graph::Storage::constant || weights.offsets[view.buffer] >= 0)
          continue;
        weights.offsets[view.buffer] = total;
        total += round_up(buffer.elements * size_of(buffer.type), Buffer::alignment);
      }
    }
  }
  weights.memory = gpu.allocate(total, {owner, MemoryPurpose::weights});

  Staging staging(gpu, std::min<std::int64_t>(total, 4 << 20), {owner, MemoryPurpose::staging});
  const std::unique_ptr<Stream> stream = gpu.make_stream();
  for (std::size_t index = 0; index < program.buffers.size(); ++index) {
    graph::Buffer& buffer = program.buffers[index];
    Tensor values = std::exchange(buffer.constant, {});
    if (weights.offsets[index] < 0) continue;
    if (values.type() != buffer.type) {
      values = tensor_of(buffer.type, values.shape(), elements_of<float>(values));
    }
    std::byte* to = weights.memory.data() + weights.offsets[index];
    for (std::span<const std::byte> left = values.bytes(); !left.empty();) {
      const std::int64_t size = std::min<std::int64_t>(std::ssize(left), staging.size());
      std::copy_n(left.begin(), size, staging.host().begin());
      staging.upload(*stream, to, size);
      to += size;
      left = left.subspan(size);
    }
  }
  stream->finish();
  for (graph::Step& step : program.steps) {
    if (auto* conv = std::get_if<graph::Conv>(&step.work)) conv->weights = {};
  }
  return weights;
}

}  // namespace framewell::cuda
