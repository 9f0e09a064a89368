#include <fmt/format.h>

#include <framewell/limits.hpp>

#include "cli/run/run_flags.hpp"
#include "cli/serve/options.hpp"
#include "cli/shared_flags.hpp"
#include "server/cameras/locations.hpp"

namespace framewell::cli {
namespace {

Flag model_flag(ServeOptions& options) {
  Flag flag = path("-m,--model", "FILE",
                   "An ONNX model, named by its file's stem. It may be repeated, and sources go "
                   "through the first",
                   options.model_path);
  flag.repeats = true;
  flag.set = [set = flag.set, &options](const std::string& text) {
    const std::filesystem::path first = options.model_path;
    set(text);
    if (!first.empty()) options.more_models.push_back(std::exchange(options.model_path, first));
  };
  return flag;
}

Flag schemes_flag(std::set<std::string>& schemes) {
  return {"--camera-schemes", "A,B,...",
          fmt::format("What clients' camera URLs may begin with: rtsp, rtsps, http, https, or none "
                      "(default {})",
                      fmt::join(schemes, ",")),
          [&schemes](const std::string& text) {
            const auto& known = server::camera_schemes;
            schemes.clear();
            if (text == "none") return;
            for (const std::string_view scheme : split(text, ",")) {
              if (!known.contains(scheme))
                refuse("expected some of {}, or none", fmt::join(known, ", "));
              schemes.emplace(scheme);
            }
          }};
}

Flag host_name_flag(std::vector<std::string>& names) {
  Flag flag = list("--allow-host", "NAME",
                   "A name that clients may call the server by. It may be repeated", names);
  flag.set = [set = flag.set](const std::string& text) {
    if (text.empty() || text.find_first_of("/*, ") != std::string::npos)
      refuse("expected one host's name in full, as in vision.example.com");
    set(text);
  };
  return flag;
}

Flag amount(std::string name, std::string_view help, std::int64_t& target, std::int64_t most) {
  return {std::move(name), "AMOUNT", fmt::format("{} (default {}MiB)", help, target >> 20),
          [&target, most](const std::string& text) {
            target = parse_bytes(text);
            if (target < 1 || target > most) refuse("expected from 1B to {}GiB", most >> 30);
          }};
}

FlagGroup served_flags(ServeOptions& options) {
  return {"Options",
          {list("SOURCE", "PATH|URL",
                "Cameras and videos to run from the start. Without --model, a pipeline file comes "
                "first",
                options.sources),
           model_flag(options),
           path("--model-dir", "DIR", "Clients may load the models in this folder",
                options.model_folder)}};
}

FlagGroup access_flags(ServeOptions& options) {
  server::ListenerOptions& http = options.http;
  return {"Access",
          {{"--host", "ADDRESS",
            fmt::format("Listen here (default {}). Any but loopback needs a token", http.address),
            [&http](const std::string& text) { http.address = text; }},
           {"--port", "P", fmt::format("With 0, any that is free (default {})", http.port),
            [&http](const std::string& text) { http.port = parse_integer(text, 0, 65535); }},
           path("--token-file", "FILE",
                "Holds the bearer token, which is otherwise $FRAMEWELL_TOKEN", options.token_file),
           host_name_flag(http.host_names),
           schemes_flag(options.schemes)}};
}

FlagGroup limit_flags(ServeOptions& options) {
  server::ListenerOptions& http = options.http;
  constexpr std::int64_t million = 1 << 20;
  return {
      "Limits",
      {amount("--max-body", "For one request", http.max_body_bytes, limits::tensor_bytes),
       amount("--body-memory", "For all requests' bodies", http.body_memory, million * million),
       count("--max-pixels", fmt::format("In one posted picture (default {})", options.max_pixels),
             options.max_pixels, std::int64_t{limits::frame_side} * limits::frame_side),
       count("--max-connections", fmt::format("Open at once (default {})", http.max_connections),
             http.max_connections, million),
       count("--max-requests",
             fmt::format("Inference requests under way (default {})", http.max_requests),
             http.max_requests, million),
       count(
           "--max-queue",
           fmt::format("Frames and tensor requests that wait for one model on one GPU (default {})",
                       options.model.max_queue),
           options.max_queue, million)}};
}

}  // namespace

Usage usage_of(ServeOptions& options) {
  return {"serve", "Serve models and cameras over HTTP, with metrics and a live page",
          with_work_flags({served_flags(options), access_flags(options), limit_flags(options)},
                          options),
          "  framewell serve --model resnet50.onnx --max-batch 32 --port 8000\n"
          "  framewell serve --model yolo.onnx --track rtsp://cam/1 rtsp://cam/2\n"
          "  framewell serve site.toml --model-dir models --host 0.0.0.0 --token-file token\n"
          "  framewell serve    # only the GPU monitor"};
}

}  // namespace framewell::cli
