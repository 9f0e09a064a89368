#include "cli/flags.hpp"

#include <framewell/limits.hpp>

#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

using Text = const std::string&;

constexpr int most_iterations = 1'000'000;

Flag model_file(std::string name, CommonOptions& options) {
  return required(path(std::move(name), "FILE", "The ONNX model", options.model_path));
}

}  // namespace

Usage usage_of(InferOptions& options) {
  const FlagGroup main{
      "Options",
      {model_file("MODEL", options),
       list("-i,--input", "NAME=FILE",
            "A .npy file for each input; a sole input needs no NAME=", options.inputs),
       required(path("-o,--out", "DIR", "Gets OUTPUT.npy for each output", options.out)),
       json_flag("List the files written as JSON", options)}};
  FlagGroup device = device_flags(options);
  device.flags.push_back(count("--max-batch", "Most rows in one batch (default: all, up to 32)",
                               options.max_batch, limits::batch));
  return {"infer",
          "Run a model on raw tensors, from and to NumPy files",
          {main, device, message_flags(options)},
          "  framewell infer resnet.onnx --input images=batch.npy --out results/\n"
          "  framewell infer stereo.onnx --input left=l.npy --input right=r.npy --out results/"};
}

Usage usage_of(InspectOptions& options) {
  return {"inspect",
          "Show a model's inputs, outputs and head, and whether it suits the GPU",
          {{"Options", {model_file("MODEL", options), json_flag("Report as JSON", options)}},
           vision_flags(options.model)},
          "  framewell inspect yolo.onnx\n"
          "  framewell inspect model.onnx --head yolox --size 416x416 --json"};
}

Usage usage_of(CheckCommandOptions& options) {
  const FlagGroup main{
      "Options",
      {model_file("MODEL", options),
       {"--image", "PATH|URL", "An image, or a video's first frame (default: noise)",
        [&options](Text text) {
          if (text.empty()) refuse("expected a path");
          options.image = text;
        }},
       list("-i,--input", "NAME=FILE",
            "A .npy file for an input; a sole input needs no NAME=", options.inputs),
       count("-b,--batch", "The batch size, each of which has its own kernels (default 1)",
             options.batch, limits::batch),
       {"--tolerance", "X", "The largest error that agrees (default 0.01; in float32, 0.001)",
        [&options](Text text) { options.tolerance = parse_number(text, 1e-9F, 1e9F); }},
       json_flag("Report as JSON", options)}};
  FlagGroup device = device_flags(options);
  std::erase_if(device.flags, [](const Flag& flag) {
    return flag.name == "--backend" || flag.name == "--provider";
  });
  device.flags.front().help = "cuda (the default) or cuda:N";
  return {"check",
          "Compare the GPU's results with ONNX Runtime's, and find the first layer that differs",
          {main, vision_flags(options.model), device, message_flags(options)},
          "  framewell check yolo.onnx --image door.jpg\n"
          "  framewell check model.onnx --input x=sample.npy --precision float32 --json"};
}

Usage usage_of(BenchOptions& options) {
  const FlagGroup main{
      "Options",
      {model_file("MODEL", options),
       count("-b,--batch", "The batch size (default 1)", options.batch, limits::batch),
       {"--frames", "WxH", "Send NV12 frames of this size, and time preparation and head too",
        [&options](Text text) { options.frames = parse_size(text); }},
       count("--iterations", "Batches to time (default: 200, or as many as take 3 seconds)",
             options.iterations, most_iterations),
       {"--layers", "", "Also time each layer alone, beside the least that it could take",
        [&options](Text) { options.layers = true; }},
       json_flag("Report as JSON", options)}};
  return {"bench",
          "Time a model on full batches of random data",
          {main, remembered(threshold_flags(options.request), options),
           remembered(vision_flags(options.model), options), device_flags(options),
           message_flags(options)},
          "  framewell bench resnet.onnx --batch 32\n"
          "  framewell bench yolo.onnx --batch 32 --frames 1920x1080 --json\n"
          "  framewell bench ocr.onnx --batch 8 --shape x=1x3x48x320"};
}

}  // namespace framewell::cli
