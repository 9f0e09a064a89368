#include "server/protocol/infer_response.hpp"

#include <bit>

#include "server/http/refusal.hpp"
#include "server/protocol/elements.hpp"
#include "server/protocol/json_data.hpp"

namespace framewell::server::protocol {
namespace {

static_assert(std::endian::native == std::endian::little, "binary tensors are little-endian");

// As text a value takes up to 25 bytes, and the time of a thread that other requests need.
constexpr std::int64_t most_json_values = 1 << 24;

void check_json_size(std::span<const Output> outputs) {
  std::int64_t values = 0;
  for (const Output& output : outputs) {
    const Tensor* tensor = std::get_if<Tensor>(&output.data);
    if (tensor != nullptr && !output.binary) values += count_of(tensor->shape());
  }
  if (values > most_json_values) {
    refuse(Status::too_large,
           "the answer would have {} values in JSON, and the limit is {}; ask for it as binary, "
           "with the parameter 'binary_data_output'",
           values, most_json_values);
  }
}

SharedBytes binary_form(const Tensor& tensor) { return {tensor.bytes(), tensor.owner()}; }

SharedBytes binary_form(const Strings& strings) {
  const auto bytes = std::make_shared<std::string>();
  for (const std::string& element : strings.elements) {
    const auto length = static_cast<std::uint32_t>(element.size());
    bytes->append(reinterpret_cast<const char*>(&length), sizeof length).append(element);
  }
  return {std::as_bytes(std::span(*bytes)), bytes};
}

/// Without its closing brace, so that large data can follow and is not copied.
void append_opened(std::string& json, const Json& object) {
  json += object.text();
  json.back() = ',';
}

void append_output(Response& response, const Output& output) {
  const Tensor* tensor = std::get_if<Tensor>(&output.data);
  const Strings* strings = std::get_if<Strings>(&output.data);
  std::string& json = response.body;
  append_opened(json,
                Json::object({{"name", output.name},
                              {"datatype", tensor ? datatype_of(tensor->type()) : bytes_datatype},
                              {"shape", Json::array(tensor ? tensor->shape() : strings->shape)}}));
  if (output.binary) {
    response.tail.push_back(tensor ? binary_form(*tensor) : binary_form(*strings));
    json +=
        fmt::format(R"("parameters":{{"binary_data_size":{}}})", response.tail.back().bytes.size());
  } else if (tensor) {
    append_json_data(json += R"("data":)", *tensor);
  } else {
    json.append(R"("data":)").append(Json::array(strings->elements).text());
  }
  json += '}';
}

}  // namespace

Response infer_response(const std::string& model, const std::optional<std::string>& id,
                        std::span<const Output> outputs) {
  check_json_size(outputs);
  Json heading = Json::object({{"model_name", model}, {"model_version", model_version}});
  if (id) heading.add("id", *id);
  Response response{.type = "application/json"};
  append_opened(response.body, heading);
  response.body += R"("outputs":[)";
  for (const Output& output : outputs) {
    if (&output != outputs.data()) response.body += ',';
    append_output(response, output);
  }
  response.body += "]}";
  if (!response.tail.empty()) {
    response.type = "application/octet-stream";
    response.headers.emplace_back("Inference-Header-Content-Length",
                                  std::to_string(response.body.size()));
  }
  return response;
}

}  // namespace framewell::server::protocol
