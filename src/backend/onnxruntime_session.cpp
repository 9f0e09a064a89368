#include "backend/onnxruntime_session.hpp"

#include <algorithm>

#include "backend/onnxruntime_api.hpp"
#include "core/fail.hpp"
#include "graph/export.hpp"

namespace framewell::onnxruntime {
namespace {

constexpr std::string_view setting_up = "ONNX Runtime could not be set up";

/// The environment is one for the whole process, so it belongs to no runtime's log.
void drop_message(void*, OrtLoggingLevel, const char*, const char*, const char*, const char*) {}

void forward_message(void* owner, OrtLoggingLevel level, const char*, const char*, const char*,
                     const char* message) {
  const auto& options = *static_cast<const SessionOptions*>(owner);
  if (level != ORT_LOGGING_LEVEL_WARNING) {
    // Its errors also come back as statuses, which are thrown.
    options.log.debug("ONNX Runtime: {}", message);
  } else if (options.provider == "cpu") {
    // These are remarks on the export's style. A GPU provider's tell of nodes left to the CPU.
    options.log.info("ONNX Runtime: {}", message);
  } else {
    options.log.warning("ONNX Runtime: {}", message);
  }
}

void add_provider(const OrtApi& api, OrtSessionOptions& settings, const SessionOptions& options) {
  const auto add = [&](OrtStatus* status) {
    check(api, status, ErrorCode::device_unavailable,
          fmt::format("this ONNX Runtime cannot use its {} provider; install its GPU build",
                      options.provider));
  };
  const std::string gpu = std::to_string(options.gpu);
  const char* key = "device_id";
  const char* value = gpu.c_str();
  if (options.provider == "cuda" || options.provider == "tensorrt") {
    if (options.provider == "tensorrt") {
      OrtTensorRTProviderOptionsV2* tensorrt = nullptr;
      add(api.CreateTensorRTProviderOptions(&tensorrt));
      const Owned<OrtTensorRTProviderOptionsV2> owned(tensorrt, api.ReleaseTensorRTProviderOptions);
      add(api.UpdateTensorRTProviderOptions(tensorrt, &key, &value, 1));
      add(api.SessionOptionsAppendExecutionProvider_TensorRT_V2(&settings, tensorrt));
    }
    // After TensorRT, it takes the nodes that TensorRT leaves.
    OrtCUDAProviderOptionsV2* cuda = nullptr;
    add(api.CreateCUDAProviderOptions(&cuda));
    const Owned<OrtCUDAProviderOptionsV2> owned(cuda, api.ReleaseCUDAProviderOptions);
    add(api.UpdateCUDAProviderOptions(cuda, &key, &value, 1));
    add(api.SessionOptionsAppendExecutionProvider_CUDA_V2(&settings, cuda));
  } else if (options.provider != "cpu") {
    fail(ErrorCode::invalid_argument, "unknown provider '{}'; choose cpu, cuda or tensorrt",
         options.provider);
  }
}

std::vector<std::string> names_of(const OrtApi& api, const OrtSession& session,
                                  decltype(OrtApi::SessionGetInputCount) get_count,
                                  decltype(OrtApi::SessionGetInputName) get_name) {
  const auto must = [&](OrtStatus* status) { check(api, status, ErrorCode::internal, setting_up); };
  OrtAllocator* allocator = nullptr;
  must(api.GetAllocatorWithDefaultOptions(&allocator));
  std::size_t count = 0;
  must(get_count(&session, &count));
  std::vector<std::string> names;
  for (std::size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    must(get_name(&session, index, allocator, &name));
    names.emplace_back(name);
    allocator->Free(allocator, name);
  }
  return names;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers(names.size());
  std::ranges::transform(names, pointers.begin(), [](const auto& name) { return name.c_str(); });
  return pointers;
}

}  // namespace

struct Session::State {
  explicit State(SessionOptions given);

  /// `create` is one of ONNX Runtime's ways to make a session, less its environment and settings.
  template <typename Create>
  void open(const std::filesystem::path& model, Create create) {
    OrtSession* made = nullptr;
    check(api, create(environment.get(), settings.get(), &made), ErrorCode::invalid_model,
          fmt::format("ONNX Runtime cannot load {}", model.string()));
    session.reset(made);
    inputs = names_of(api, *made, api.SessionGetInputCount, api.SessionGetInputName);
    outputs = names_of(api, *made, api.SessionGetOutputCount, api.SessionGetOutputName);
  }

  const OrtApi& api = open_api();
  SessionOptions options;
  Owned<OrtEnv> environment{nullptr, api.ReleaseEnv};
  Owned<OrtMemoryInfo> host{nullptr, api.ReleaseMemoryInfo};
  Owned<OrtSessionOptions> settings{nullptr, api.ReleaseSessionOptions};
  Owned<OrtSession> session{nullptr, api.ReleaseSession};
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

Session::State::State(SessionOptions given) : options(std::move(given)) {
  const auto must = [&](OrtStatus* status) { check(api, status, ErrorCode::internal, setting_up); };

  OrtEnv* made = nullptr;
  must(api.CreateEnvWithCustomLogger(drop_message, nullptr, ORT_LOGGING_LEVEL_FATAL, "framewell",
                                     &made));
  environment.reset(made);
  must(api.DisableTelemetryEvents(made));

  OrtMemoryInfo* memory = nullptr;
  must(api.CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &memory));
  host.reset(memory);

  OrtSessionOptions* chosen = nullptr;
  must(api.CreateSessionOptions(&chosen));
  settings.reset(chosen);
  must(api.SetUserLoggingFunction(chosen, forward_message, &options));
  must(api.SetSessionLogSeverityLevel(chosen, ORT_LOGGING_LEVEL_WARNING));
  must(api.SetIntraOpNumThreads(chosen, options.threads));
  // Decoders share the cores. On two busy ones, spinning cost half as much CPU again for a frame.
  must(api.AddSessionConfigEntry(chosen, "session.intra_op.allow_spinning", "0"));
  if (!options.rewrite) must(api.SetSessionGraphOptimizationLevel(chosen, ORT_DISABLE_ALL));
  add_provider(api, *chosen, options);
}

Session::Session(const std::filesystem::path& model, const SessionOptions& options)
    : state_(std::make_unique<State>(options)) {
  state_->open(model, [&](OrtEnv* environment, OrtSessionOptions* settings, OrtSession** made) {
    return state_->api.CreateSession(environment, model.c_str(), settings, made);
  });
}

Session::Session(const graph::Graph& graph, const SessionOptions& options)
    : state_(std::make_unique<State>(options)) {
  const std::string bytes = graph::export_onnx(graph, graph::OutputTypes::inferred);
  state_->open(graph.path,
               [&](OrtEnv* environment, OrtSessionOptions* settings, OrtSession** made) {
                 return state_->api.CreateSessionFromArray(environment, bytes.data(), bytes.size(),
                                                           settings, made);
               });
}

Session::~Session() = default;

const std::vector<std::string>& Session::input_names() const noexcept { return state_->inputs; }
const std::vector<std::string>& Session::output_names() const noexcept { return state_->outputs; }

std::vector<Tensor> Session::run(const std::vector<Tensor>& inputs) const {
  const OrtApi& api = state_->api;
  if (inputs.size() != state_->inputs.size()) {
    fail(ErrorCode::invalid_argument, "the model takes {} inputs, but {} were given",
         state_->inputs.size(), inputs.size());
  }
  std::vector<Owned<OrtValue>> owned;
  owned.reserve(inputs.size() + state_->outputs.size());
  std::vector<const OrtValue*> given(inputs.size());
  std::ranges::transform(inputs, given.begin(), [&](const Tensor& input) {
    return owned.emplace_back(to_value(api, *state_->host, input)).get();
  });

  std::vector<OrtValue*> made(state_->outputs.size());
  OrtStatus* status =
      api.Run(state_->session.get(), nullptr, pointers_to(state_->inputs).data(), given.data(),
              given.size(), pointers_to(state_->outputs).data(), made.size(), made.data());
  for (OrtValue* value : made) owned.emplace_back(value, api.ReleaseValue);
  check(api, status, ErrorCode::invalid_argument, "the model cannot run on these inputs");

  std::vector<Tensor> outputs(made.size());
  std::ranges::transform(made, outputs.begin(),
                         [&](OrtValue* value) { return to_tensor(api, *value); });
  return outputs;
}

}  // namespace framewell::onnxruntime
