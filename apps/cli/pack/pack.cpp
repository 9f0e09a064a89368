#include <future>

#include "cli/io/text.hpp"
#include "cli/load.hpp"
#include "cli/pack/compare.hpp"
#include "cli/pack/destination.hpp"
#include "cli/pack/names.hpp"
#include "cli/pack/report.hpp"
#include "cli/pack/supply.hpp"
#include "cli/pack/verifier.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

void check_pack_flags(const PackCommandOptions& options, Console& console) {
  if (options.input.empty()) refuse("IN is empty; name a file");
  if (options.out.empty() && !options.compare) refuse("name OUT, the file to write, after IN");
  if (options.as_bytes && options.codec == Codec::frame && !options.out.empty()) {
    refuse("--bytes needs --codec lz4 or --codec zstd");
  }
  if (options.bits && options.format == PixelFormat::p010) {
    console.log(LogLevel::warning,
                "--bits says that samples lie at the bottom of their words, but p010 has them at "
                "the top; leave it out, or the pictures will be misread");
  }
  if (options.compare) return;
  if (options.chunk_bytes && options.codec == Codec::frame) {
    console.log(LogLevel::warning, "--chunk-size does nothing with the frame codec");
  }
  if (options.key_interval > 1 && options.codec != Codec::frame) {
    console.log(LogLevel::warning, "--key-interval does nothing with lz4 or zstd");
  }
}

/// As in `pack *.mp4`, or with IN and OUT the wrong way round.
void check_not_an_original(const PackCommandOptions& options) {
  const std::filesystem::path out = options.out;
  const std::string suffix = suffix_of(out);
  if (suffix.empty() || suffix == "fwp" || file_size(out) == 0 || is_packed_file(out)) return;
  if (suffix == suffix_of(options.input) || suffix == "y4m" || named_as_raw(out) ||
      named_as_video(out) || named_as_picture(out)) {
    refuse("{} is not a packed file, and would be lost; remove it, or name another OUT",
           out.string());
  }
}

class Packing {
 public:
  Packing(const PackCommandOptions& options, Console& console)
      : options_(options),
        console_(console),
        runtime_(start_runtime(options, console)),
        supply_(open_supply(options, runtime_)),
        packer_(runtime_),
        report_{.input = redacted(options.input),
                .codec = options.codec,
                .gpu = runtime_.devices().front().gpu},
        room_(batch_bytes(report_.gpu != Location::host)),
        frames_left_(options.frames.value_or(INT64_MAX)) {
    if (options.frames && !supply_->has_frames) {
      refuse("--frames needs frames, and {} is taken as plain bytes", report_.input);
    }
    fill(batch_, options.compare ? comparison_bytes : room_);
  }

  Comparison compare() const {
    return compare_codecs(batch_, packer_, report_.gpu, options_, console_);
  }

  PackReport write(const Destination& destination) {
    destination.produce([&](const std::filesystem::path& path) {
      write_all(path.empty() ? "/dev/stdout" : path);
      if (!options_.verify) return;
      const Stopwatch watch;
      verifier_.check(PackReader(packer_, path), room_, console_);
      report_.verify_ms = watch.milliseconds();
    });
    report_.output = destination.name();
    report_.totals.disk_ms += supply_->disk_ms();
    report_.decode_ms = supply_->decode_ms();
    report_.total_ms = watch_.milliseconds();
    return report_;
  }

 private:
  void fill(Batch& batch, std::int64_t room) {
    batch.clear();
    while (frames_left_ > 0 && batch.has_room(room)) {
      frames_left_ = supply_->add_to(batch) ? frames_left_ - 1 : 0;
    }
    if (options_.verify) verifier_.note(batch);
  }

  void write_all(const std::filesystem::path& path) {
    PackWriter writer(
        packer_, path,
        {options_.for_codec(options_.codec), options_.key_interval, supply_->metadata});
    for (Batch next; !batch_.items().empty(); std::swap(batch_, next)) {
      const std::optional<double> share = supply_->progress();
      std::future<void> reading = std::async(std::launch::async, [&] { fill(next, room_); });
      writer.write(batch_.items());
      for (const PackItem& item : batch_.items()) {
        if (!item.frame.empty()) report_.count_frame(item.frame.view());
      }
      show_progress(console_, "Packing", share, writer.totals().unpacked_bytes, watch_.seconds());
      reading.get();
    }
    writer.close();
    report_.totals = writer.totals();
  }

  const PackCommandOptions& options_;
  Console& console_;
  Stopwatch watch_;
  Runtime runtime_;
  std::unique_ptr<Supply> supply_;
  Packer packer_;
  PackReport report_;
  std::int64_t room_;
  std::int64_t frames_left_;
  Batch batch_;
  Verifier verifier_;
};

}  // namespace

ExitStatus pack_command(const PackCommandOptions& options, Console& console) {
  check_pack_flags(options, console);
  std::optional<Destination> destination;
  if (!options.out.empty()) destination.emplace(options.out, options.input);
  if (destination && destination->would_replace()) check_not_an_original(options);
  if (options.verify && destination && !destination->is_file()) {
    refuse("--verify reads OUT back, so that must be a file");
  }

  Packing packing(options, console);
  const Comparison comparison = options.compare ? packing.compare() : Comparison();
  std::string text = comparison.text;
  Json json = Json::object({{"input", redacted(options.input)}});
  if (destination) {
    const PackReport report = packing.write(*destination);
    text += report.text();
    json = report.json();
  }
  if (options.compare) json.add("compare", comparison.json);
  publish(text, json, options, destination && destination->is_standard_output(), console);
  return ExitStatus::done;
}

}  // namespace framewell::cli
