#include "server/protocol/infer.hpp"

#include <algorithm>

#include "server/protocol/elements.hpp"
#include "server/protocol/frames.hpp"
#include "server/protocol/gathering.hpp"
#include "server/protocol/metadata.hpp"

namespace framewell::server::protocol {
namespace {

// Each row is an item of a batch, however few bytes it has.
constexpr std::int64_t most_rows = 1 << 20;
// An empty tensor costs its sender nothing, but a model may size its outputs by the other axes.
constexpr std::int64_t most_empty_extent = 1 << 20;

void check_cost(const Input& input, const TensorInfo& declared) {
  const bool has_rows = !input.shape.empty() && !declared.shape.empty() && declared.shape[0] <= 1;
  if (has_rows && input.shape[0] > most_rows) {
    refuse(Status::too_large, "the input {} has {} rows, and the limit is {}",
           in_quotes(input.name), input.shape[0], most_rows);
  }
  Shape others = input.shape;
  if (std::erase(others, 0) > 0 && count_of(others) > most_empty_extent) {
    refuse(Status::too_large, "the input {} is empty, so its other axes may multiply to {} at most",
           in_quotes(input.name), most_empty_extent);
  }
}

std::string inputs_text(const ModelInfo& model) {
  std::string text;
  for (const TensorInfo& input : model.inputs) {
    text += fmt::format("{}{} {} {}", text.empty() ? "" : ", ", in_quotes(input.name),
                        datatype_of(input.type), shape_text(input.shape));
  }
  return model.input ? text + ", or else 'frames' UINT8 [-1,-1,-1,3]" : text;
}

/// In the protocol's terms, and before any data is read. The engine judges the shapes.
void check_inputs(const ModelInfo& model, const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    const auto own = std::ranges::find(model.inputs, input.name, &TensorInfo::name);
    if (own == model.inputs.end()) {
      refuse(Status::bad_request, "the model has no input {}; it takes {}", in_quotes(input.name),
             inputs_text(model));
    }
    if (own->type != input.type) {
      refuse(Status::bad_request, "the input {} must have the datatype {}, but {} was given",
             in_quotes(input.name), datatype_of(own->type), datatype_of(input.type));
    }
  }
  for (const TensorInfo& own : model.inputs) {
    if (std::ranges::find(inputs, own.name, &Input::name) != inputs.end()) continue;
    refuse(Status::bad_request, "the input {} is missing; the model takes {}", in_quotes(own.name),
           inputs_text(model));
  }
}

}  // namespace

void infer(const std::string& name, const ServedModel& model, const Request& request,
           const RequestOptions& defaults, std::int64_t max_pixels, const Reply& reply) {
  const ModelInfo& info = *model.info;
  InferRequest read = read_infer_request(request, info, defaults);
  const auto is_frames = [&](const Input& each) {
    return means_frames(info, each.name, each.type);
  };
  if (std::ranges::any_of(read.inputs, is_frames)) {
    return submit_frames(name, model, std::move(read), max_pixels, reply);
  }

  check_inputs(info, read.inputs);
  for (const WantedOutput& wanted : read.wishes.outputs) check_has_output(info, wanted.name);
  NamedTensors tensors;
  for (const Input& input : read.inputs) {
    // In this order, so that a shape that its data does not fill is called malformed.
    tensors.emplace(input.name, input.read());
    check_cost(input, *std::ranges::find(info.inputs, input.name, &TensorInfo::name));
  }
  const auto gathering =
      std::make_shared<Gathering>(reply, name, std::move(read.wishes),
                                  Answers{.raw = std::vector<Result>(1)}, Claims{read.large_body});
  model.engine().submit(tensors, read.options, gathering->for_raw(0));
}

}  // namespace framewell::server::protocol
