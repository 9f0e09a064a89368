#include "server/protocol/infer_request.hpp"

#include <charconv>
#include <set>

#include <nlohmann/json.hpp>

#include "server/protocol/elements.hpp"
#include "server/protocol/parameters.hpp"

namespace framewell::server::protocol {
namespace {

// The limit on requests bounds smaller ones, whose buffers are best used again while in the cache.
constexpr std::size_t large_body_bytes = 4 << 20;

std::size_t json_length(const Request& request) {
  const std::size_t whole = request.body.bytes.size();
  const std::optional<std::string_view> text = request.header("inference-header-content-length");
  if (!text) return whole;
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text->begin(), text->end(), length);
  if (error != std::errc() || end != text->end() || length == 0 || length > whole) {
    refuse(Status::bad_request,
           "Inference-Header-Content-Length is {}, but must be the length of the JSON that begins "
           "this body of {} bytes",
           in_quotes(*text), whole);
  }
  return length;
}

WantedOutput read_wanted_output(const nlohmann::json& value, bool binary) {
  const Members unnamed(value, "an output");
  const std::optional<std::string> name = unnamed.text("name");
  if (!name) unnamed.refuse_absent("name");
  const Members parameters = Members(value, "the output " + in_quotes(*name)).parameters();
  check_no_shared_memory(parameters);
  return {*name, parameters.truth("binary_data").value_or(binary),
          parameters.count("classification").value_or(0)};
}

template <typename Named>
void check_each_once(const std::vector<Named>& list, std::string_view kind) {
  std::set<std::string_view> names;
  for (const Named& each : list) {
    if (names.insert(each.name).second) continue;
    refuse(Status::bad_request, "the request has the {} {} twice", kind, in_quotes(each.name));
  }
}

}  // namespace

InferRequest read_infer_request(const Request& request, const ModelInfo& model,
                                const RequestOptions& defaults) {
  const std::size_t length = json_length(request);
  const Outline outline(request.body.text().substr(0, length));
  const nlohmann::json root = outline.parse();
  const Members members(root, "the request");
  const Members parameters = members.parameters();
  InferRequest read{.options = options_from(parameters, model, defaults),
                    .wishes = {.id = members.text("id"),
                               .binary = parameters.truth("binary_data_output").value_or(false)},
                    .unknown_parameter = first_unknown(parameters)};
  if (request.body.bytes.size() > large_body_bytes) read.large_body = request.body.owner;

  const nlohmann::json* inputs = members.array("inputs");
  if (inputs == nullptr) members.refuse_absent("inputs");
  SharedBytes binary{request.body.bytes.subspan(length), request.body.owner};
  for (const nlohmann::json& input : *inputs) {
    read.inputs.push_back(describe_input(input, outline, binary));
  }
  check_each_once(read.inputs, "input");
  if (!binary.bytes.empty()) {
    refuse(Status::bad_request, "{} bytes of binary data are left over after the last input's",
           binary.bytes.size());
  }

  if (const nlohmann::json* outputs = members.array("outputs")) {
    for (const nlohmann::json& output : *outputs) {
      read.wishes.outputs.push_back(read_wanted_output(output, read.wishes.binary));
    }
  }
  check_each_once(read.wishes.outputs, "output");
  return read;
}

}  // namespace framewell::server::protocol
