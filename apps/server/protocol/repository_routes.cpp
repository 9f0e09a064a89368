#include "server/protocol/repository_routes.hpp"

#include <nlohmann/json.hpp>

#include "server/models/load_failure.hpp"
#include "server/protocol/elements.hpp"
#include "server/protocol/infer_response.hpp"
#include "server/protocol/members.hpp"
#include "server/protocol/outline.hpp"

namespace framewell::server::protocol {
namespace {

nlohmann::json optional_body(const Request& request) {
  return request.body.bytes.empty() ? nlohmann::json::object()
                                    : Outline(request.body.text()).parse();
}

Json index_entry(const ModelEntry& entry) {
  using enum ModelState;
  const char* state = entry.state == ready     ? "READY"
                      : entry.state == loading ? "LOADING"
                                               : "UNAVAILABLE";
  return Json::object({{"name", entry.name},
                       {"version", model_version},
                       {"state", state},
                       {"reason", entry.state == unloaded ? "unloaded" : entry.reason}});
}

Response list_models(const Repository& repository, const Request& request) {
  const nlohmann::json body = optional_body(request);
  std::vector<ModelEntry> entries = repository.index();
  if (Members(body, "the request").truth("ready").value_or(false)) {
    std::erase_if(entries, [](const ModelEntry& each) { return each.state != ModelState::ready; });
  }
  return json_response(Json::array(entries, index_entry));
}

Response load_model(Repository& repository, const Request& request) {
  const nlohmann::json body = optional_body(request);
  const Members parameters = Members(body, "the request").parameters();
  if (!parameters.all().empty()) {
    refuse(Status::bad_request,
           "a load cannot override {}: the model and its settings come from the server alone",
           in_quotes(parameters.all().begin().key()));
  }
  try {
    repository.load(request.captured.at("model"));
  } catch (const LoadFailure& failure) {
    throw Refusal(failure.refusal());
  }
  return {};
}

Response unload_model(Repository& repository, const Request& request) {
  optional_body(request);  // Its one parameter is about dependents, and no model has any.
  repository.unload(request.captured.at("model"));
  return {};
}

}  // namespace

void add_repository_routes(Router& router, Repository& repository) {
  router.add("POST", "/v2/repository/index", Lane::report,
             std::bind_front(list_models, std::cref(repository)));
  router.add("POST", "/v2/repository/models/{model}/load", Lane::change,
             std::bind_front(load_model, std::ref(repository)));
  router.add("POST", "/v2/repository/models/{model}/unload", Lane::change,
             std::bind_front(unload_model, std::ref(repository)));
}

}  // namespace framewell::server::protocol
