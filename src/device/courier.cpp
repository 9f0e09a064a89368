#include "device/courier.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "device/packing.hpp"

namespace framewell {
namespace {

/// The slowest first.
Shape axes_in_memory(const TensorView& view) {
  Shape axes(view.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_sort(axes.begin(), axes.end(), [&](std::int64_t a, std::int64_t b) {
    return std::abs(view.strides[a]) > std::abs(view.strides[b]);
  });
  return axes;
}

TensorView in_memory_order(const TensorView& view) {
  TensorView sorted{.type = view.type, .data = view.data};
  for (const std::int64_t axis : axes_in_memory(view)) {
    sorted.shape.push_back(view.shape[axis]);
    sorted.strides.push_back(view.strides[axis]);
  }
  return sorted;
}

}  // namespace

TensorView twin_of(const TensorView& host, const std::byte* data) {
  TensorView twin = host;
  twin.data = data;
  const Shape axes = axes_in_memory(host);
  const Shape strides = dense_strides(in_memory_order(host).shape);
  for (std::size_t i = 0; i < axes.size(); ++i) twin.strides[axes[i]] = strides[i];
  return twin;
}

std::int64_t Courier::enlist_threads(std::int64_t bytes) {
  const auto threads =
      std::min<std::int64_t>({max_threads, team_.size(), divide_up(bytes, chunk_bytes)});
  while (std::ssize(chunks_) < threads) {
    chunks_.push_back({Staging(device_, chunk_bytes, tag_), Staging(device_, chunk_bytes, tag_)});
  }
  return threads;
}

void Courier::upload(Stream& stream, const TensorView& host, std::byte* twin) {
  const TensorView view = in_memory_order(host);
  const std::int64_t bytes = element_count(view.shape) * size_of(view.type);
  const std::int64_t threads = enlist_threads(bytes);
  team_.run(threads, [&](std::int64_t thread) {
    int turn = 0;
    for (std::int64_t at = thread * chunk_bytes; at < bytes; at += threads * chunk_bytes) {
      Staging& chunk = chunks_[thread][turn ^= 1];
      const std::int64_t size = std::min(chunk_bytes, bytes - at);
      pack(view, at, chunk.host().first(size));
      chunk.upload(stream, twin + at, size);
    }
  });
}

void Courier::download(Stream& stream, const std::byte* twin, const TensorView& host) {
  const TensorView view = in_memory_order(host);
  const std::int64_t bytes = element_count(view.shape) * size_of(view.type);
  const std::int64_t threads = enlist_threads(bytes);
  const std::int64_t stride = threads * chunk_bytes;
  team_.run(threads, [&](std::int64_t thread) {
    const auto size = [&](std::int64_t at) { return std::min(chunk_bytes, bytes - at); };
    const auto chunk = [&](std::int64_t at) -> Staging& {
      return chunks_[thread][at / stride % 2];
    };
    const auto ask = [&](std::int64_t at) {
      if (at < bytes) chunk(at).download(stream, twin + at, size(at));
    };
    ask(thread * chunk_bytes);
    for (std::int64_t at = thread * chunk_bytes; at < bytes; at += stride) {
      ask(at + stride);
      unpack(view, at, chunk(at).host().first(size(at)));
    }
  });
}

}  // namespace framewell
