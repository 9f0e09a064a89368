#include "engine/load.hpp"

#include <algorithm>

#include "backend/onnxruntime_backend.hpp"
#include "core/fail.hpp"
#include "core/os.hpp"
#include "engine/identity.hpp"
#include "engine/misfit.hpp"
#include "engine/overflow/guard.hpp"

namespace framewell {
namespace {

/// Each slot's thread works beside ONNX Runtime's one pool, and together they fill the cores.
int cpu_threads() { return std::max(1, os::core_count() - (slots - 1)); }

void check_choice(const ModelOptions& options, const Hardware& hardware) {
  using enum ErrorCode;
  const std::string& backend = options.backend;
  const std::string& provider = options.provider;
  if (!backend.empty() && backend != "cuda" && backend != "onnxruntime") {
    fail(invalid_argument, "unknown back end '{}'; choose cuda or onnxruntime", backend);
  }
  if (backend == "cuda" && !provider.empty()) {
    fail(invalid_argument, "a provider belongs to the onnxruntime back end, not to cuda");
  }
  if (hardware.gpus.empty() &&
      (backend == "cuda" || provider == "cuda" || provider == "tensorrt")) {
    const std::string choice = provider.empty() ? "cuda back end" : provider + " provider";
    if (hardware.automatic) {
      fail(device_unavailable, "the {} needs a GPU: {}", choice, hardware.why_no_gpu);
    }
    fail(invalid_argument, "the {} needs a GPU, but the device is cpu", choice);
  }
  if (!hardware.gpus.empty() && !hardware.automatic && backend == "onnxruntime" &&
      provider.empty()) {
    fail(invalid_argument,
         "ONNX Runtime would run on the CPU, but the device is a GPU; name its provider (cuda, "
         "tensorrt or cpu)");
  }
}

/// Lays a failure to the smallest or the largest of the user's shapes, where it lies with them.
Error blame_shapes(const Model& model, const Error& error) {
  std::vector<Shapes> known = model.tensor_shapes;
  if (model.canvases) known.push_back(model.canvases->all().front());
  const bool rejected =
      error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::invalid_model;
  if (!rejected || known.empty()) return error;
  const auto [least, most] = std::ranges::minmax(known, {}, without_rows);
  if (const std::optional<Error> misfit = find_misfit(*model.graph, most)) return *misfit;
  return least == most ? error : find_misfit(*model.graph, least).value_or(error);
}

std::shared_ptr<LoadedModel> start(const Model& model, const ModelOptions& options,
                                   std::span<const Venue> venues, Runtime::Impl& runtime) {
  try {
    return std::make_shared<LoadedModel>(model, options, venues,
                                         runtime.board.model(model.info.name), runtime.log);
  } catch (const Error& error) {
    throw blame_shapes(model, error);
  }
}

std::vector<Venue> cuda_venues(const Model& model, const ModelOptions& options,
                               const Runtime::Impl& runtime) {
  const auto findings = std::make_shared<Findings>(model, options, runtime.log);
  std::vector<Venue> venues;
  venues.reserve(runtime.hardware.gpus.size());
  for (std::size_t i = 0; i < runtime.hardware.gpus.size(); ++i) {
    venues.push_back({guard_against_overflow(runtime.hardware.gpus[i].cuda, findings, runtime.log),
                      "cuda", runtime.sites[i].admission, findings});
  }
  return venues;
}

std::shared_ptr<LoadedModel> load_anew(graph::Import imported, const ModelOptions& options,
                                       Runtime::Impl& runtime) {
  const Hardware& hardware = runtime.hardware;
  const Log& log = runtime.log;
  const std::filesystem::path path = imported.graph.path;
  const std::string provider = options.provider.empty() ? "cpu" : options.provider;
  std::shared_ptr<const onnxruntime::Session> session;
  // Only ever called after the import, which refuses weights outside the model's folder.
  const auto open_session = [&] {
    if (session) return session;
    return session = std::make_shared<onnxruntime::Session>(
               path,
               onnxruntime::SessionOptions{provider, hardware.best()->gpu(), cpu_threads(), log});
  };
  const bool try_cuda =
      !hardware.gpus.empty() && options.backend != "onnxruntime" && options.provider.empty();
  const bool only_cuda = try_cuda && (!hardware.automatic || options.backend == "cuda");
  const Probe probe = [&](const auto& inputs) { return open_session()->run(inputs); };
  const Model model = understand(std::move(imported), options, only_cuda ? nullptr : probe);

  if (try_cuda) {
    try {
      if (model.not_cuda) throw Error(*model.not_cuda);
      return start(model, options, cuda_venues(model, options, runtime), runtime);
    } catch (const Error& error) {
      const bool beyond_cuda = error.code() == ErrorCode::unsupported;
      if (!beyond_cuda && (only_cuda || !model.not_cuda)) throw;
      if (only_cuda) {
        fail(error.code(), "{} cannot run on the GPU: {}; the device cpu or auto uses ONNX Runtime",
             model.info.name, error.what());
      }
      log.warning("{} runs on the CPU: {}", model.info.name, error.what());
    }
  }
  Venue venue{onnxruntime::make_backend(open_session(), hardware.host, log), "onnxruntime",
              provider == "cpu" ? runtime.host_admission : runtime.sites.front().admission};
  for (const Accelerator& gpu : hardware.gpus) venue.other_gpus.push_back(gpu.device);
  return start(model, options, {&venue, 1}, runtime);
}

}  // namespace

std::shared_ptr<LoadedModel> load_model(const std::filesystem::path& path,
                                        const ModelOptions& options, Runtime::Impl& runtime) {
  check_choice(options, runtime.hardware);
  for (const Site& site : runtime.sites) {
    const std::string lost = site.admission->check().lost;
    if (!lost.empty()) throw Error(ErrorCode::device_lost, lost);
  }
  graph::Import imported = graph::import_with_fingerprint(path);
  return runtime.models.share<LoadedModel>(identity_of(imported, options), [&] {
    return load_anew(std::move(imported), options, runtime);
  });
}

}  // namespace framewell
