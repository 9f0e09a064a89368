#include <charconv>

#include "cli/shared_flags.hpp"
#include "cli/warp/lens_flags.hpp"
#include "cli/warp/numbers.hpp"
#include "cli/warp/options.hpp"

namespace framewell::cli {
namespace {

constexpr int most_variants = 100'000;

std::vector<std::pair<std::string_view, BorderMode>> border_modes() {
  using enum BorderMode;
  return {{"constant", constant}, {"grid-constant", grid_constant},
          {"nearest", nearest},   {"mirror", mirror},
          {"reflect", reflect},   {"grid-mirror", reflect},
          {"wrap", wrap},         {"grid-wrap", grid_wrap}};
}

Flag fill_flag(std::string name, std::string help, std::optional<double>& target) {
  return {std::move(name), "VALUE", std::move(help), [&target](const std::string& text) {
            const std::vector<double> values = parse_numbers(text);
            if (values.size() > 1) refuse("expected one value, for all channels");
            target = values[0];
          }};
}

FlagGroup step_flags(WarpCommandOptions& options) {
  const auto step = [&options](const std::string& name, std::string value, std::string help) {
    return Flag{
        .name = "--" + name,
        .value = std::move(value),
        .help = std::move(help),
        .set = [&options,
                name](const std::string& text) { options.steps.push_back(parse_step(name, text)); },
        .in_order = true};
  };
  return {
      "Steps (they act in the order typed, about the centre, and are sampled once)",
      {step("rotate", "DEGREES",
            "One angle turns an image anticlockwise, or each slice; three turn a volume about "
            "axes 0, 1 and 2"),
       step("scale", "FACTOR", "One, or one for each axis; above 1 enlarges"),
       step("flip", "AXIS", "Reverse this axis; an image's 1 is left to right"),
       step("translate", "A,B[,C]",
            "Move towards higher indices (an image: down, right), in pixels or spacing units"),
       step("shear", "AXIS,BY,FACTOR", "Move along AXIS by FACTOR times the position along BY"),
       step("matrix", "M00,M01,...",
            "From output to input indices, row by row with its offset column, as SciPy's "
            "affine_transform; one more row makes a perspective"),
       step("elastic", "SIGMA,ALPHA[,T]",
            "Displace by ALPHA times noise in -1..1 under a Gaussian of SIGMA, both lengths, cut "
            "at T sigmas (default 4)"),
       step("displace", "FIELD.npy", "Index p takes the value at p + field[:, p], in voxels"),
       step(
           "size", "SHAPE[+CORNER]",
           "Cut or pad to these sides (an image also takes WxH); centred, or with --matrix from 0"),
       step("resize", "SHAPE", "Stretch to these sides (an image also takes WxH)"),
       choice("--elastic-mode", "The border of its blur (default reflect)", options.elastic_border,
              border_modes())}};
}

FlagGroup axis_flags(WarpCommandOptions& options) {
  using Axes = std::vector<std::pair<std::string_view, ChannelAxis>>;
  return {
      "Axes (an image's are y,x; NIfTI's i,j,k; a .npy file's its own)",
      {{"--spacing", "A,B[,C]",
        "A voxel's size, in the unit of all lengths (default: NIfTI's, mostly mm; else 1 pixel)",
        [&options](const std::string& text) { options.spacing = parse_numbers(text); }},
       choice("--channels", "A .npy file's channel axis (default none)", options.channels,
              Axes{{"none", ChannelAxis::none},
                   {"first", ChannelAxis::first},
                   {"last", ChannelAxis::last}})}};
}

FlagGroup sampling_flags(WarpCommandOptions& options) {
  using enum Interpolation;
  using Orders = std::vector<std::pair<std::string_view, Interpolation>>;
  return {"Sampling",
          {choice("--order", "SciPy's spline order (default 1), or a vote among labels",
                  options.interpolation,
                  Orders{{"0", nearest}, {"1", linear}, {"3", cubic}, {"vote", vote}}),
           choice("--mode", "SciPy's border (default constant; nearest for a plain --resize)",
                  options.border, border_modes()),
           fill_flag("--fill", "What the constant modes put outside (default 0)", options.fill),
           {"--float", "", "Write float32, not the input's type",
            [&options](const std::string&) { options.to_float = true; }},
           path("--labels", "FILE", "A label map, which gets the same transform", options.labels),
           path("--labels-out", "FILE", "Where that goes (default: OUT's name with -labels)",
                options.labels_out),
           choice("--labels-order", "The nearest label (default), or a linear vote",
                  options.labels_interpolation, Orders{{"0", nearest}, {"vote", vote}}),
           fill_flag("--labels-fill", "The label outside (default 0)", options.labels_fill)}};
}

FlagGroup variant_flags(WarpCommandOptions& options) {
  return {
      "Random variants (a step's number may be a range LOW:HIGH, and a step may end in "
      "@PROBABILITY)",
      {count("-n,--count", "Write this many, numbered from 0", options.count, most_variants),
       {"--seed", "N", "The same seed gives the same variants (default 0)",
        [&options](const std::string& text) {
          const char* const last = text.data() + text.size();
          const auto [end, error] = std::from_chars(text.data(), last, options.seed);
          if (error != std::errc() || end != last) {
            refuse("expected a whole number from 0 to {}", UINT64_MAX);
          }
        }}}};
}

}  // namespace

Usage usage_of(WarpCommandOptions& options) {
  const FlagGroup main{
      "Options",
      {required(path("IN", "FILE", "An image, .npy, .nii or .nii.gz", options.input)),
       required(path("OUT", "FILE", "A .png, .jpg, .npy, .nii or .nii.gz", options.out)),
       path("--preview", "FILE.png",
            "Draw the result, or its middle slice, under the deformed grid", options.preview),
       {"--device", "NAME", "auto (the default), cpu, cuda or cuda:N",
        [&options](const std::string& text) { options.device = text; }},
       json_flag("List the files written, and what was drawn for each, as JSON", options)}};
  return {"warp",
          "Rotate, deform or straighten an image or a volume, or make random variants of it",
          {main, axis_flags(options), remembered(step_flags(options), options),
           lens_flags(options.correction), remembered(sampling_flags(options), options),
           variant_flags(options), message_flags(options)},
          "  framewell warp photo.jpg turned.png --rotate 30 --scale 1.2 --mode reflect\n"
          "  framewell warp door.png flat.png --camera 1050,1050,960,540 --lens -0.3,0.1,0,0\n"
          "  framewell warp t1.nii.gz out/t1.nii.gz --labels seg.nii.gz --count 8 \\\n"
          "      --flip 0@0.5 --rotate -15:15 --elastic 12,0:900@0.3 --preview out/grid.png"};
}

}  // namespace framewell::cli
