#include "cli/pack/compare.hpp"

#include <algorithm>
#include <cstring>

#include "cli/io/text.hpp"
#include "cli/pack/pixels.hpp"
#include "cli/pack/report.hpp"

namespace framewell::cli {
namespace {

struct Trial {
  Codec codec = Codec::frame;
  int key_interval = 1;
  std::int64_t packed_bytes = 0;
  PackResult pack;
  PackResult unpack;
};

void run_trial(Trial& trial, std::vector<PackItem> items, const Packer& packer,
               const PackOptions& options) {
  Batch records;
  Batch copies;
  std::vector<UnpackItem> returns(items.size());
  int since_key = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    PackItem& item = items[i];
    const FrameView& view = item.frame.view();
    if (i > 0 && ++since_key < trial.key_interval &&
        same_picture(view, items[i - 1].frame.view())) {
      item.previous = items[i - 1].frame;
      returns[i].previous = dense_frame(view, static_cast<std::byte*>(returns[i - 1].bytes.data));
    } else {
      since_key = 0;
    }
    const auto size = std::ssize(contents_of(item));
    const auto bound =
        item.frame.empty() ? packed_bound(size, options) : packed_bound(view, options);
    item.output = {records.claim(bound).data(), bound};
    records.add_bytes(bound);
    returns[i].bytes = {copies.claim(size).data(), size};
    copies.add_bytes(size);
  }
  for (int round = 0; round < 2; ++round) trial.pack = packer.pack(items, options).wait();
  for (std::size_t i = 0; i < items.size(); ++i) {
    returns[i].record = {items[i].output.data, trial.pack.items[i].bytes};
    trial.packed_bytes += trial.pack.items[i].bytes;
  }
  for (int round = 0; round < 2; ++round) trial.unpack = packer.unpack(returns).wait();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const OutputBytes& copy = returns[i].bytes;
    if (trial.unpack.items[i].error ||
        std::memcmp(copy.data, contents_of(items[i]).data(), copy.size) != 0) {
      fail(ErrorCode::internal, "{} did not give back what it packed", to_string(trial.codec));
    }
  }
}

std::string pace_text(const PackResult& result, std::int64_t bytes) {
  return fmt::format("{:9.2f} ms {:7.2f} GB/s", result.codec_ms,
                     static_cast<double>(bytes) / result.codec_ms / 1e6);
}

}  // namespace

Comparison compare_codecs(const Batch& sample, const Packer& packer, int gpu,
                          const PackCommandOptions& options, Console& console) {
  std::vector<PackItem> items = sample.items();
  const auto is_bytes = [](const PackItem& item) { return item.frame.empty(); };
  const bool has_frames = !std::ranges::all_of(items, is_bytes);
  if (has_frames) std::erase_if(items, is_bytes);
  std::int64_t bytes = 0;
  for (const PackItem& item : items) bytes += std::ssize(contents_of(item));
  if (bytes == 0) refuse("{} is empty, so there is nothing to compare on", redacted(options.input));

  std::vector<Trial> trials{{Codec::lz4}, {Codec::zstd}};
  if (has_frames && items.size() > 1) {
    constexpr int usual_interval = 30;
    const int interval = options.key_interval > 1 ? options.key_interval : usual_interval;
    trials.insert(trials.begin(), {Codec::frame, interval});
  }
  if (has_frames) trials.insert(trials.begin(), {Codec::frame});

  std::string text = fmt::format(
      "On the first {}{}, warm:\n{:24} {:7} {:>7} {:>25} {:>25} {:>12}\n", bytes_text(bytes),
      has_frames ? fmt::format(" ({})", counted(std::ssize(items), "frame")) : "", "codec",
      "device", "ratio", "pack", "unpack", "transfers");
  std::vector<Json> rows;
  for (Trial& trial : trials) {
    std::string name(to_string(trial.codec));
    if (trial.key_interval > 1) name += fmt::format(" --key-interval {}", trial.key_interval);
    console.progress("Comparing: " + name);
    run_trial(trial, items, packer, options.for_codec(trial.codec));
    const std::string device = device_name(trial.pack.on_gpu, gpu);
    const double ratio = ratio_of(bytes, trial.packed_bytes);
    const double transfer_ms = trial.pack.transfer_ms + trial.unpack.transfer_ms;
    text += fmt::format("{:24} {:7} {:7.2f} {} {} {:9.2f} ms\n", name, device, ratio,
                        pace_text(trial.pack, bytes), pace_text(trial.unpack, bytes), transfer_ms);
    rows.push_back(Json::object({{"codec", to_string(trial.codec)},
                                 {"key_interval", trial.key_interval},
                                 {"device", device},
                                 {"unpacked_bytes", bytes},
                                 {"packed_bytes", trial.packed_bytes},
                                 {"ratio", Json::rounded(ratio, 4)},
                                 {"pack_ms", Json::rounded(trial.pack.codec_ms, 3)},
                                 {"unpack_ms", Json::rounded(trial.unpack.codec_ms, 3)},
                                 {"transfer_ms", Json::rounded(transfer_ms, 3)}}));
  }
  return {text, Json::array(rows)};
}

}  // namespace framewell::cli
