#include "cuda/backend/weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/elements.hpp"
#include "core/shape.hpp"
#include "device/staging.hpp"
#include "graph/fingerprint.hpp"

namespace framewell::cuda {

namespace {

std::vector<bool> constants_read(const graph::Program& program, const Operations& operations) {
  std::vector<bool> read(program.buffers.size(), false);
  const auto note = [&](const Operation& operation) {
    for (const graph::View& view : operation.operands) {
      if (program.buffer(view).storage == graph::Storage::constant) read[view.buffer] = true;
    }
  };
  std::ranges::for_each(operations.entries, note);
  for (const auto& bucket : operations.buckets) std::ranges::for_each(bucket.second, note);
  for (const Contest& contest : operations.contests) {
    for (const auto& entrant : contest.entrants) note(entrant.second);
  }
  return read;
}

}  // namespace

Weights upload_weights(Gpu& gpu, const std::string& owner, Commons& commons,
                       graph::Program& program, const Operations& operations) {
  const std::vector<bool> read = constants_read(program, operations);
  Weights weights(read.size());
  Staging staging(gpu, 4 << 20, {owner, MemoryPurpose::staging});
  const std::unique_ptr<Stream> stream = gpu.make_stream();
  const auto upload = [&](Tensor values, DataType type) {
    if (values.type() != type) values = tensor_of(type, values.shape(), elements_of<float>(values));
    std::span<const std::byte> left = values.bytes();
    auto memory = std::make_shared<Buffer>(gpu.allocate(
        round_up(std::ssize(left), Buffer::alignment), {owner, MemoryPurpose::weights}));
    stream->hold(memory);
    for (std::byte* to = memory->data(); !left.empty();) {
      const std::int64_t size = std::min<std::int64_t>(std::ssize(left), staging.size());
      std::copy_n(left.begin(), size, staging.host().begin());
      staging.upload(*stream, to, size);
      to += size;
      left = left.subspan(size);
    }
    // Another shape may read it as soon as this returns.
    stream->finish();
    return memory;
  };

  for (std::size_t index = 0; index < read.size(); ++index) {
    graph::Buffer& buffer = program.buffers[index];
    const Tensor values = std::exchange(buffer.constant, {});
    if (!read[index]) continue;
    const std::string key = fmt::format("{} {} as {}", fingerprint(values.bytes()),
                                        to_string(values.type()), to_string(buffer.type));
    weights[index] = commons.share<Buffer>(key, [&] { return upload(values, buffer.type); });
  }
  for (graph::Step& step : program.steps) {
    if (auto* conv = std::get_if<graph::Conv>(&step.work)) conv->weights = {};
  }
  return weights;
}

}  // namespace framewell::cuda
