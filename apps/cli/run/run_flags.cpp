#include "cli/run/run_flags.hpp"

#include "cli/shared_flags.hpp"
#include "cli/warp/lens_flags.hpp"

namespace framewell::cli {
namespace {

FlagGroup main_flags(RunOptions& options) {
  return {"Options",
          {list("SOURCE", "PATH|URL",
                "Videos, images, folders of images, and RTSP or HTTP URLs. Without --model, a "
                "pipeline file comes first",
                options.sources),
           path("-m,--model", "FILE", "The ONNX model", options.model_path),
           path("-o,--out", "FILE", "Write the lines here, not to standard output", options.out),
           path("--annotate", "DIR", "Write images and videos with the results drawn on them",
                options.annotate),
           path("--save-input", "DIR", "Write what the network sees of each frame, as .npy",
                options.save_input),
           {"--health", "SECONDS",
            "Log a line of health so often, or with 0 never (default 10, with cameras)",
            [&options](const std::string& text) {
              options.health_seconds = parse_number(text, 0, 86'400);
            }},
           json_flag("Give the closing summary as JSON", options)}};
}

Flag clip_option(const std::string& key, std::string value, std::string help, ClipRule& rule) {
  return {"--clip-" + key, std::move(value), std::move(help),
          [&rule, key](const std::string& text) { set_option(rule, key, text); }};
}

FlagGroup all_replay_flags(RunOptions& options) {
  FlagGroup all = replay_flags(options.source);
  for (const FlagGroup& more :
       {rule_flags(options.rule, options.clip_classes), clip_flags(options.rule)}) {
    all.flags.insert(all.flags.end(), more.flags.begin(), more.flags.end());
  }
  return all;
}

}  // namespace

FlagGroup runtime_flags(RuntimeOptions& runtime) {
  return {"Device",
          {option("--device", "NAME",
                  "auto (the default), cpu, cuda, cuda:N, or several as in cuda:0,1", runtime),
           option("--memory-budget", "AMOUNT",
                  "What Framewell's buffers may take of each GPU, as in 6GiB", runtime),
           option("--batches-in-flight", "N",
                  fmt::format("On each GPU, of all models together (default {})",
                              runtime.batches_in_flight),
                  runtime),
           option("--no-pinning", "", "Do not keep the GPU's threads on the CPUs nearest to it",
                  runtime)}};
}

FlagGroup backend_flags(ModelOptions& model) {
  FlagGroup group = engine_flags(model);
  group.flags.push_back(
      option("--max-batch", "N",
             fmt::format("Most frames in one batch (default {})", model.max_batch), model));
  return group;
}

FlagGroup source_flags(SourceSpec& source) {
  const double timeout = std::chrono::duration<double>(source.options.timeout).count();
  return {
      "Sources",
      {option("--frames", "N", "Stop each source after this many results", source),
       option("--max-fps", "X", "Take no more frames a second from each source", source),
       option("--realtime", "", "Play files at their own pace, as cameras, which may drop frames",
              source),
       option("--loop", "", "Start files again at their end", source),
       option("--no-reconnect", "", "End a camera that is absent, stalls or hangs up", source),
       option("--timeout", "SECONDS",
              fmt::format("How long a camera may stay silent (default {})", timeout), source),
       option("--color-matrix", "NAME", "Override the video's tag: bt601, bt709, bt2020", source),
       option("--color-range", "NAME", "Override the video's tag: limited, full", source),
       option("--cpu-decode", "", "Decode on the CPU even where the GPU could", source)}};
}

FlagGroup replay_flags(SourceSpec& source) {
  const ReplayOptions usual;
  return {
      "Replay buffer and clips",
      {option("--replay", "SECONDS",
              "Keep each source's latest frames without loss. SIGUSR1 then saves clips", source),
       option("--replay-budget", "AMOUNT",
              fmt::format("The memory for each source (default {}MiB)", usual.budget_bytes >> 20),
              source),
       option("--replay-memory", "KIND", "Where: gpu (the default), pinned or host", source),
       option("--replay-key-interval", "N",
              fmt::format("Frames from one key frame to the next (default {})", usual.key_interval),
              source)}};
}

FlagGroup clip_flags(ClipRule& rule) {
  return {"",
          {path("--clips", "DIR", "Save clips here (default clips)", rule.clip.folder),
           clip_option("before", "SECONDS", "How much to save from before (default all)", rule),
           clip_option("after", "SECONDS", "And from after (default 5)", rule),
           clip_option("split", "SECONDS", "Go on in another file so often (default 60)", rule)}};
}

FlagGroup rule_flags(ClipRule& rule, std::vector<std::string>& classes) {
  return {"",
          {list("--clip-classes", "A,B,...", "Save a clip when one of these is seen", classes),
           clip_option("conf", "X", "Save a clip when something scores above this", rule)}};
}

FlagGroup stage_flags(StageSpec& stage, std::vector<std::string>& classes) {
  FlagGroup group = threshold_flags(stage.request);
  group.flags.push_back(
      list("--classes", "A,B,...", "Report only these, by name or number", classes));
  group.flags.push_back({"--track", "",
                         "Give each detection an id that follows it from frame to frame",
                         [&stage](const std::string&) { stage.track = TrackOptions{}; }});
  return group;
}

FlagGroup correction_flags(Correction& correction) {
  FlagGroup group = lens_flags(correction);
  group.flags.push_back(option("--perspective", "X,Y,...",
                               "Show the network only the rectangle with these four corners",
                               correction));
  group.flags.push_back(
      option("--aspect", "X", "That rectangle's true width over its height", correction));
  return group;
}

std::vector<FlagGroup> with_work_flags(std::vector<FlagGroup> groups, RunOptions& options) {
  groups.insert(groups.end(),
                {stage_flags(options.stage, options.classes), source_flags(options.source),
                 all_replay_flags(options), correction_flags(options.source.correction),
                 vision_flags(options.model), runtime_flags(options.runtime),
                 backend_flags(options.model), message_flags(options)});
  for (FlagGroup& group : groups) group = remembered(std::move(group), options);
  return groups;
}

Usage usage_of(RunOptions& options) {
  return {"run", "Run videos, images and cameras through a model or a pipeline, into JSON Lines",
          with_work_flags({main_flags(options)}, options),
          "  framewell run --model yolo.onnx --conf 0.6 door.mp4 photos/\n"
          "  framewell run --model yolo.onnx --classes person,car --track rtsp://cam/1\n"
          "  framewell run --model yolo.onnx --frames 100 --annotate drawn/ door.mp4\n"
          "  framewell run --model yolo.onnx --replay 10 --clip-classes person rtsp://cam/1\n"
          "  framewell run site.toml --device cuda:0,1 --out seen.jsonl"};
}

}  // namespace framewell::cli
