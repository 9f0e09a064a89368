#include "cli/pack/pixels.hpp"
#include "cli/pack/supply.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

class VideoSupply final : public Supply {
 public:
  explicit VideoSupply(std::unique_ptr<Source> source) : source_(std::move(source)) {
    metadata = {.frame_rate = source_->info().frame_rate, .source = source_->info().name};
  }

  bool add_to(Batch& batch) override {
    const Stopwatch watch;
    const std::optional<SourceFrame> next = source_->read();
    if (!next) return false;
    if (const std::string& loss = source_->info().conversion_loss; !loss.empty()) {
      fail(ErrorCode::unsupported,
           "{} cannot be packed as frames without loss, as {}; `--codec zstd --bytes` packs a file "
           "as it is",
           (next->file.empty() ? metadata.source : metadata.source + '/' + next->file), loss);
    }
    const FrameView& view = next->frame.view();
    copy_dense(view, batch.claim(unpacked_bytes(view)).data());
    batch.add_frame(view, next->index, next->time);
    ++frames_;
    decode_ms_ += watch.milliseconds();
    return true;
  }

  std::optional<double> progress() const override {
    const auto count = static_cast<double>(source_->info().frame_count);
    return count > 0 ? std::optional(std::min(frames_ / count, 1.0)) : std::nullopt;
  }
  std::optional<double> decode_ms() const override { return decode_ms_; }

 private:
  std::unique_ptr<Source> source_;
  double frames_ = 0;
  double decode_ms_ = 0;
};

}  // namespace

std::unique_ptr<Supply> video_supply(std::unique_ptr<Source> source) {
  return std::make_unique<VideoSupply>(std::move(source));
}

}  // namespace framewell::cli
