#include <random>

#include "cli/io/draft.hpp"
#include "cli/io/text.hpp"
#include "cli/load.hpp"
#include "cli/pack/batch.hpp"
#include "cli/pack/destination.hpp"
#include "cli/pack/input.hpp"
#include "cli/pack/names.hpp"
#include "cli/pack/report.hpp"
#include "cli/pack/sink.hpp"
#include "cli/stopwatch.hpp"

namespace framewell::cli {
namespace {

namespace fs = std::filesystem;

/// Thrown to end a stream that nobody reads any more.
struct Unwanted {};

class Unpacking {
 public:
  Unpacking(const UnpackCommandOptions& options, Console& console)
      : options_(options), console_(console), destination_(options.out, options.input) {}

  ExitStatus run() {
    if (destination_.would_replace()) check_not_an_archive();
    Input input(options_.input);
    report_ = {.input = input.name(), .output = destination_.name()};
    if (input.size()) {
      unpack(options_.input == "-" ? "/dev/stdin" : options_.input);
    } else {
      unpack_pipe(input);
    }
    report_.total_ms = watch_.milliseconds();
    warn_of_what_is_not_kept();
    Json json = report_.json();
    publish(report_.text(), json.add("complete", !incomplete_), options_,
            destination_.is_standard_output(), console_);
    return incomplete_ ? ExitStatus::failed : ExitStatus::done;
  }

 private:
  /// As in `unpack *.zst`.
  void check_not_an_archive() const {
    const std::string suffix = suffix_of(options_.out);
    if (is_packed_file(options_.out) || suffix == "lz4" || suffix == "zst") {
      refuse("{} is a packed file, and would be lost; remove it, or name another OUT",
             destination_.name());
    }
  }

  /// The index is at the end, so a pipe goes through a file.
  void unpack_pipe(Input& input) {
    const Draft& copy = copy_.emplace(fs::temp_directory_path() /
                                      fmt::format("framewell-{:08x}.fwp", std::random_device()()));
    Output output(copy.path());
    permissions(copy.path(), fs::perms::owner_read | fs::perms::owner_write);
    std::string piece(1 << 20, '\0');
    while (const std::size_t count = input.read(std::as_writable_bytes(std::span(piece)))) {
      output.write({piece.data(), count});
      show_progress(console_, "Receiving", {}, input.consumed(), watch_.seconds());
    }
    output.close();
    try {
      unpack(copy.path());
    } catch (const Error& error) {
      throw copy.renamed(error, input.name());
    }
  }

  void unpack(const fs::path& path) {
    if (!is_packed_file(path)) return unpack_foreign(path);
    const Runtime runtime = start_runtime(options_, console_);
    report_.gpu = runtime.devices().front().gpu;
    PackReader reader(Packer(runtime), path);
    if (const auto& damage = reader.damage()) {
      if (reader.count() == 0) throw Error(*damage);
      if (destination_.would_replace() && !options_.salvage) {
        fail(damage->code(), "{}; {} was left as it is, so name a new file, or add --salvage",
             damage->what(), destination_.name());
      }
    }
    const FrameForm form = form_for(options_, reader);
    destination_.produce([&](const fs::path& out) {
      Sink sink(out, form, reader.metadata());
      write_records(reader, sink);
      sink.close();
      if (sink.left_out() > 0) {
        console_.log(LogLevel::warning,
                     fmt::format("{} of other data among the frames had no place, and is left out",
                                 bytes_text(sink.left_out())));
      }
      report_.totals = reader.totals();
      report_.totals.disk_ms += sink.disk_ms();
      if (sink.is_wanted()) report_.totals.packed_bytes = file_size(path);
    });
    if (reader.damage()) report_loss(*reader.damage());
  }

  void write_records(PackReader& reader, Sink& sink) {
    const std::int64_t room = batch_bytes(report_.gpu != Location::host);
    for (std::int64_t position = 0; position < reader.count() && sink.is_wanted();) {
      for (const RecordContents& record : reader.read(position, room)) {
        ++position;
        if (record.error) {
          salvage_or_fail(*record.error);
          sink.skip();
          continue;
        }
        sink.write(record);
        if (record.info.frame || report_.frames == 0) report_.codec = record.info.codec;
        if (record.info.frame) report_.count_frame(*record.info.frame);
      }
      show_progress(console_, "Unpacking", ratio_of(position, reader.count()),
                    reader.totals().unpacked_bytes, watch_.seconds());
    }
  }

  void unpack_foreign(const fs::path& path) {
    destination_.produce([&](const fs::path& out) {
      Sink sink(out);
      PackTotals& totals = report_.totals;
      const Stopwatch watch;
      try {
        report_.codec = unpack_foreign_file(path, [&](std::span<const std::byte> piece) {
          sink.write(piece);
          if (!sink.is_wanted()) throw Unwanted();
          totals.unpacked_bytes += std::ssize(piece);
          show_progress(console_, "Unpacking", {}, totals.unpacked_bytes, watch_.seconds());
        });
      } catch (const Unwanted&) {
      } catch (const Error& error) {
        if (error.code() == ErrorCode::io) throw;
        if (totals.unpacked_bytes == 0) {
          fail(error.code(), "{}: Framewell did not pack it, and {}", path.string(), error.what());
        }
        salvage_or_fail({error.code(), fmt::format("{}: {}", path.string(), error.what())});
      }
      totals.codec_ms = watch.milliseconds() - sink.disk_ms();
      sink.close();
      totals.disk_ms = sink.disk_ms();
      totals.packed_bytes = file_size(path);
    });
  }

  /// What follows a gap would lie in the wrong place, which the user has to ask for.
  void salvage_or_fail(const Error& error) {
    if (options_.salvage) return report_loss(error);
    fail(error.code(), "{}; --salvage writes all that can be read", error.what());
  }

  void report_loss(const Error& error) {
    incomplete_ = true;
    console_.log(LogLevel::error, (copy_ ? copy_->renamed(error, report_.input) : error).what());
  }

  void warn_of_what_is_not_kept() {
    if (report_.picture && (report_.picture->rotation != 0 || report_.picture->mirrored)) {
      console_.log(LogLevel::warning,
                   fmt::format("the frames are as stored; a viewer would {}turn them {} degrees "
                               "clockwise",
                               report_.picture->mirrored ? "mirror and then " : "",
                               report_.picture->rotation));
    }
    if (report_.mixed) {
      console_.log(LogLevel::warning,
                   "the frames differ in size or format, which raw does not say");
    }
  }

  const UnpackCommandOptions& options_;
  Console& console_;
  Stopwatch watch_;
  Destination destination_;
  std::optional<Draft> copy_;
  PackReport report_;
  bool incomplete_ = false;
};

}  // namespace

ExitStatus unpack_command(const UnpackCommandOptions& options, Console& console) {
  return Unpacking(options, console).run();
}

}  // namespace framewell::cli
