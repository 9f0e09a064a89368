#include "backend/gpu_outputs.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"

namespace framewell {

OutputPool::OutputPool(const std::shared_ptr<Device>& gpu, const std::string& owner)
    : gpu_(gpu->gpu()),
      blocks_(gpu, MemoryKind::gpu, {owner, MemoryPurpose::tensors}),
      idle_(gpu->make_stream()) {}

Tensor OutputPool::take(DataType type, const Shape& shape) {
  std::shared_ptr<Block> block = blocks_.take(checked_bytes(type, shape));
  TensorView view{
      .type = type, .shape = shape, .data = block->data(), .location = {gpu_, idle_->handle()}};
  using Owner = std::pair<std::shared_ptr<Block>, std::shared_ptr<Stream>>;
  return Tensor(std::move(view), std::make_shared<Owner>(std::move(block), idle_));
}

void GpuOutputs::write(OutputPool& pool, Stream& stream, const std::string& name,
                       const TensorView& first, std::int64_t row, std::int64_t count,
                       std::int64_t rows) {
  const std::lock_guard lock(mutex_);
  auto whole = tensors_.find(name);
  if (whole == tensors_.end()) {
    Shape shape = first.shape;
    if (rows > 1 && shape.empty()) {
      fail(ErrorCode::unsupported,
           "the output '{}' has no axis to join rows along; send one row at a time", name);
    }
    if (rows > 1) shape[0] *= rows;
    whole = tensors_.emplace(name, pool.take(first.type, shape)).first;
  }
  // Nobody else sees the tensor until it is complete.
  auto* to = static_cast<std::byte*>(const_cast<void*>(whole->second.view().data));
  const std::int64_t row_bytes = checked_bytes(first.type, first.shape);
  stream.copy(to + row * row_bytes, first.data, count * row_bytes);
}

}  // namespace framewell
