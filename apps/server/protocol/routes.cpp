#include "server/protocol/routes.hpp"

#include <array>

#include "server/protocol/elements.hpp"
#include "server/protocol/infer.hpp"
#include "server/protocol/infer_response.hpp"
#include "server/protocol/input.hpp"
#include "server/protocol/metadata.hpp"
#include "server/protocol/repository_routes.hpp"

namespace framewell::server {
namespace protocol {
namespace {

constexpr std::array extensions{"binary_tensor_data", "classification",  "model_configuration",
                                "model_repository",   "schedule_policy", "frames"};

const std::string& model_name(const Request& request) { return request.captured.at("model"); }

std::shared_ptr<const ServedModel> model_for(const Repository& repository, const Request& request) {
  std::shared_ptr<const ServedModel> model = repository.find(model_name(request));
  const auto version = request.captured.find("version");
  if (version != request.captured.end() && version->second != model_version) {
    refuse(Status::not_found, "the model {} has no version {}, only '{}'",
           in_quotes(model_name(request)), in_quotes(version->second), model_version);
  }
  return model;
}

Response readiness(Json about, bool ready, std::string_view why_not) {
  about.add("ready", ready);
  if (!ready) about.add("error", why_not);
  return json_response(about, ready ? Status::ok : Status::unavailable);
}

void add_server_routes(Router& router, const Repository& repository) {
  router.add("GET", "/v2", Lane::at_once, [](const Request&) {
    return json_response(Json::object(
        {{"name", "framewell"}, {"version", version()}, {"extensions", Json::array(extensions)}}));
  });
  router.add("GET", "/v2/health/live", Lane::at_once, [](const Request&) {
    return json_response(Json::object({{"live", true}}));
  });
  // It asks each GPU's driver, which can take its time.
  router.add("GET", "/v2/health/ready", Lane::report, [&repository](const Request&) {
    const std::string_view why_not = repository.why_not_ready();
    return readiness(Json::object(), why_not.empty(), why_not);
  });
}

void add_model_routes(Router& router, const std::string& path, const Runtime& runtime,
                      const Repository& repository) {
  router.add("GET", path, Lane::at_once, [&repository](const Request& request) {
    return json_response(model_metadata(model_name(request), *model_for(repository, request)));
  });
  router.add("GET", path + "/config", Lane::report, [&repository](const Request& request) {
    return json_response(model_config(model_name(request), *model_for(repository, request)));
  });
  router.add("GET", path + "/ready", Lane::report, [runtime, &repository](const Request& request) {
    const Json about = Json::object({{"name", model_name(request)}});
    try {
      model_for(repository, request);
    } catch (const Refusal& refusal) {
      Response response = readiness(about, false, refusal.what());
      response.status = refusal.status();
      return response;
    }
    return readiness(about, runtime.ready(), gpu_lost_advice);
  });
}

void add_shared_memory_refusals(Router& router) {
  const auto refusal = [](const Request&) -> Response { refuse_shared_memory(); };
  for (const std::string kind : {"/v2/systemsharedmemory", "/v2/cudasharedmemory"}) {
    for (const std::string& path : {kind, kind + "/region/{region}"}) {
      router.add("GET", path + "/status", Lane::at_once, refusal);
      router.add("POST", path + "/register", Lane::at_once, refusal);
      router.add("POST", path + "/unregister", Lane::at_once, refusal);
    }
  }
}

}  // namespace
}  // namespace protocol

void add_protocol_routes(Router& router, const Runtime& runtime, Repository& repository,
                         const RequestOptions& defaults, std::int64_t max_pixels) {
  using namespace protocol;
  const Handler inference = [&repository, defaults, max_pixels](const Request& request,
                                                                const Reply& reply) {
    infer(model_name(request), *model_for(repository, request), request, defaults, max_pixels,
          reply);
  };
  for (const std::string path : {"/v2/models/{model}", "/v2/models/{model}/versions/{version}"}) {
    router.add({"POST", path + "/infer", Lane::inference, inference});
    add_model_routes(router, path, runtime, repository);
  }
  add_server_routes(router, repository);
  add_repository_routes(router, repository);
  add_shared_memory_refusals(router);
}

}  // namespace framewell::server
