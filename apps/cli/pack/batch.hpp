#pragma once

#include <memory>
#include <vector>

#include <framewell/pack.hpp>

namespace framewell::cli {

/// How much to give a packer at once. A GPU needs many frames to be busy.
inline std::int64_t batch_bytes(bool on_gpu) { return (on_gpu ? 128 : 16) << 20; }

/// Items to pack, in host memory that serves again after clear().
class Batch {
 public:
  /// Memory for the next item, which is left untouched, in case the input ends before it is filled.
  std::span<std::byte> claim(std::int64_t bytes);
  /// These add what the last claim holds.
  void add_frame(const FrameView& picture, std::int64_t index, double time);
  void add_bytes(std::int64_t count);
  void clear();

  bool has_room(std::int64_t room) const;
  const std::vector<PackItem>& items() const { return items_; }
  std::int64_t bytes() const { return bytes_; }

 private:
  struct Block {
    std::unique_ptr<std::byte[]> data;
    std::int64_t size = 0;
  };

  std::vector<Block> blocks_;  ///< One for each item.
  std::vector<PackItem> items_;
  std::int64_t bytes_ = 0;
};

/// Of one of a batch's items, whose frames are dense.
std::span<const std::byte> contents_of(const PackItem& item);

}  // namespace framewell::cli
