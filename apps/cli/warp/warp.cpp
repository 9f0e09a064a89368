#include <algorithm>
#include <list>

#include "cli/io/output.hpp"
#include "cli/io/staged_file.hpp"
#include "cli/load.hpp"
#include "cli/warp/augmentation.hpp"
#include "cli/warp/lens_flags.hpp"
#include "cli/warp/picture_file.hpp"
#include "cli/warp/preview.hpp"
#include "cli/warp/resampler.hpp"
#include "cli/warp/variant.hpp"

namespace framewell::cli {
namespace {

void refuse_lone_flags(const WarpCommandOptions& options) {
  const bool bends = std::ranges::count(options.steps, "elastic", &TypedStep::name) > 0;
  for (const auto& [name, value] : options.given) {
    if (name.starts_with("--labels-") && options.labels.empty()) {
      refuse("{} needs --labels FILE", name);
    }
    if (name == "--elastic-mode" && !bends) refuse("{} needs --elastic SIGMA,ALPHA", name);
  }
}

/// Channels vote apart, so red and green could make yellow.
void check_vote(const std::filesystem::path& path, const Picture& picture, Interpolation order) {
  if (order != Interpolation::vote || picture.nifti || picture.channel_count() < 3) return;
  refuse("a vote would mix the colours of {}; use order 0, or a grey or palette PNG",
         path.string());
}

Picture read_warp_input(const WarpCommandOptions& options, const Runtime& runtime,
                        Console& console) {
  const bool is_labels = options.interpolation == Interpolation::nearest ||
                         options.interpolation == Interpolation::vote;
  Picture picture = read_picture(options.input, runtime,
                                 is_labels && kind_of(options.out) != FileKind::jpeg, console);
  check_vote(options.input, picture, options.interpolation);
  if (kind_of(options.input) != FileKind::npy) {
    if (options.channels) refuse("--channels is for .npy; other files say where theirs are");
    return picture;
  }
  const Shape& shape = picture.array.shape();
  picture.channels = options.channels.value_or(ChannelAxis::none);
  const auto rank = std::ssize(shape) - (picture.channels == ChannelAxis::none ? 0 : 1);
  if (rank != 2 && rank != 3) {
    refuse("{} has the shape ({}), and needs 2 or 3 axes beside any that --channels names",
           options.input.string(), shape_text(shape));
  }
  if (!options.channels && rank == 3 && shape[2] <= 4 && std::min(shape[0], shape[1]) >= 16) {
    console.log(LogLevel::warning, fmt::format("{} is taken as a volume; for an image, add "
                                               "--channels last",
                                               shape_text(shape)));
  }
  return picture;
}

Picture read_label_map(const WarpCommandOptions& options, const Runtime& runtime,
                       const Picture& image, Console& console) {
  Picture labels = read_picture(options.labels, runtime, true, console);
  check_vote(options.labels, labels, options.labels_interpolation);
  if (kind_of(options.labels) == FileKind::npy &&
      labels.array.shape().size() > image.sides().size()) {
    labels.channels = image.channels;
  }
  if (labels.sides() != image.sides()) {
    refuse("the labels in {} are {}, and must be {} like their image", options.labels.string(),
           shape_text(labels.sides()), shape_text(image.sides()));
  }
  if (labels.nifti && image.nifti && !labels.nifti->lies_as(*image.nifti)) {
    console.log(LogLevel::warning, fmt::format("by their headers, {} lies elsewhere than its "
                                               "image; both are warped by the image's indices",
                                               options.labels.string()));
  }
  return labels;
}

/// Enlarging reads up to half a pixel past the edge, where `constant` would draw a frame.
BorderMode default_border(const WarpCommandOptions& options) {
  const auto count = [&](const char* name) {
    return std::ranges::count(options.steps, name, &TypedStep::name);
  };
  const bool only_stretches = count("resize") + count("flip") == std::ssize(options.steps);
  return only_stretches && !options.correction.lens ? BorderMode::nearest : BorderMode::constant;
}

/// Flips move whole voxels. Blending those would only spread NaNs and round large integers.
Interpolation interpolation_for(const WarpCommandOptions& options) {
  const bool only_flips =
      std::ranges::count(options.steps, "flip", &TypedStep::name) == std::ssize(options.steps);
  return only_flips && !options.correction.lens ? Interpolation::nearest : options.interpolation;
}

void check_output(const std::filesystem::path& path, const Resampler& resampler,
                  const Shape& sides) {
  check_writable(path, resampler.input(), resampler.output_type(), sides);
}

}  // namespace

ExitStatus warp_command(const WarpCommandOptions& options, Console& console) {
  refuse_lone_flags(options);
  check_lens_flags(options.correction);
  if (const FileKind kind = kind_of(options.preview);
      !options.preview.empty() && kind != FileKind::png && kind != FileKind::jpeg) {
    refuse("name the preview .png or .jpg");
  }
  const std::vector<VariantFiles> variants = variant_files(options);
  const Runtime runtime = start_runtime(options, console);
  const BorderMode border = options.border.value_or(default_border(options));
  const Resampler image(read_warp_input(options, runtime, console),
                        {interpolation_for(options), border, options.fill, options.to_float},
                        options.out);
  std::optional<Resampler> labels;
  if (!options.labels.empty()) {
    labels.emplace(read_label_map(options, runtime, image.input(), console),
                   Sampling{options.labels_interpolation, border, options.labels_fill},
                   variants[0].labels);
  }
  const Augmentation augmentation = augmentation_for(image.input(), options, console);

  const Warper warper(runtime);
  std::vector<Json> written;
  for (const VariantFiles& files : variants) {
    Draw drawn = draw(augmentation, options.seed, written.size());
    centre_patches(drawn.transform, image.input().sides());
    const Transform& transform = drawn.transform;
    const Shape sides = output_shape(transform, image.input().sides());
    check_output(files.image, image, sides);
    if (labels) check_output(files.labels, *labels, sides);

    // None is moved into place before all are whole, so an image never has another's labels.
    std::list<StagedFile> staged;
    const auto stage = [&](const std::filesystem::path& path, const Picture& picture) {
      staged.emplace_back(path, extension_of(path),
                          [&](const auto& draft) { write_picture(draft, picture); });
    };
    const Shape shape = image.input().shape_with(sides);
    Json entry = Json::object({{"file", files.image.string()}, {"shape", Json::array(shape)}});
    stage(files.image, image.warp(warper, transform));
    if (labels) {
      stage(files.labels, labels->warp(warper, transform));
      entry.add("labels", files.labels.string());
    }
    if (!files.preview.empty()) {
      stage(files.preview, preview_of(warper, image.input(), transform, image.options()));
      entry.add("preview", files.preview.string());
    }
    for (const StagedFile& file : staged) file.commit();
    written.push_back(entry.add("steps", steps_json(drawn, options)));
    if (options.json || options.quiet()) continue;
    Output().write(printable(fmt::format("{}: {} {}{}", files.image.string(),
                                         to_string(image.output_type()), shape_text(shape),
                                         labels ? ", labels in " + files.labels.string() : "")) +
                   '\n');
  }
  if (options.json) {
    std::vector<double> spacing = augmentation.spacing;
    spacing.resize(image.input().sides().size(), 1);
    const int gpu = runtime.devices().front().gpu;
    Output().write(Json::object({{"device", gpu < 0 ? "cpu" : fmt::format("cuda:{}", gpu)},
                                 {"seed", options.seed},
                                 {"type", to_string(image.output_type())},
                                 {"spacing", Json::array(spacing)},
                                 {"variants", Json::array(written)}})
                       .line());
  }
  return ExitStatus::done;
}

}  // namespace framewell::cli
