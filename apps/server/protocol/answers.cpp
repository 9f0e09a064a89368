#include "server/protocol/answers.hpp"

#include <algorithm>

#include "server/protocol/classification.hpp"
#include "server/protocol/elements.hpp"
#include "server/protocol/head_outputs.hpp"
#include "server/protocol/infer_response.hpp"
#include "server/protocol/metadata.hpp"

namespace framewell::server::protocol {
namespace {

[[noreturn]] void refuse_replaced() {
  refuse(Status::unavailable,
         "the model was reloaded with other outputs during the request; send it again");
}

const Tensor& own_output(const Result& result, const std::string& name) {
  const auto found = result.outputs.find(name);
  if (found == result.outputs.end()) refuse_replaced();
  return found->second;
}

/// Along the first axis, as the model itself gives a batch.
Tensor joined(std::span<const Result> results, const std::string& name) {
  if (results.empty()) refuse_replaced();
  const Tensor& first = own_output(results.front(), name);
  if (results.size() == 1) return first;
  for (const Result& result : results) {
    const Tensor& part = own_output(result, name);
    if (part.type() == first.type() && part.shape() == first.shape()) continue;
    if (result.model != results.front().model) refuse_replaced();
    refuse(Status::bad_request,
           "the output {} is {} for one frame and {} for another; send one frame at a time",
           in_quotes(name), shape_text(first.shape()), shape_text(part.shape()));
  }
  Shape shape = first.shape().empty() ? Shape{1} : first.shape();
  shape[0] *= std::ssize(results);
  return Tensor::make(first.type(), shape, [&](std::span<std::byte> whole) {
    auto to = whole.begin();
    for (const Result& each : results)
      to = std::ranges::copy(own_output(each, name).bytes(), to).out;
  });
}

/// The model that answered, which after a reload is not the one that the request was checked for.
const ModelInfo& answerer(const Answers& answers) {
  const ModelInfo& model = *(answers.found.empty() ? answers.raw : answers.found).front().model;
  for (const Result& result : answers.found) {
    const bool alike = head_outputs(*result.model).data() == head_outputs(model).data() &&
                       result.embedding.size() == answers.found.front().embedding.size();
    if (!alike || head_outputs(model).empty()) refuse_replaced();
    if (answers.classes_of && answers.classes_of->labels != result.model->labels) refuse_replaced();
  }
  return model;
}

std::vector<WantedOutput> all_outputs(const ModelInfo& model, const Answers& answers, bool binary) {
  std::vector<WantedOutput> all;
  if (answers.found.empty()) {
    for (const TensorInfo& each : model.outputs) all.push_back({each.name, binary});
  } else {
    for (const HeadOutput& each : head_outputs(model))
      all.push_back({std::string(each.name), binary});
  }
  return all;
}

OutputData data_of(const WantedOutput& wanted, const ModelInfo& model, const Answers& answers) {
  const HeadOutput* of_head = answers.found.empty() ? nullptr : head_output(model, wanted.name);
  if (of_head != nullptr) return of_head->make(answers.found);
  Tensor tensor = joined(answers.raw, wanted.name);
  if (wanted.classes == 0) return tensor;
  return classify(tensor, answers.of_frames || has_batch_axis(model), wanted.classes, model.labels);
}

}  // namespace

Response respond(const std::string& model, const Wishes& wishes, const Answers& answers) {
  const ModelInfo& info = answerer(answers);
  std::vector<Output> outputs;
  for (const WantedOutput& wanted :
       wishes.outputs.empty() ? all_outputs(info, answers, wishes.binary) : wishes.outputs) {
    outputs.push_back({wanted.name, data_of(wanted, info, answers), wanted.binary});
  }
  return infer_response(model, wishes.id, outputs);
}

}  // namespace framewell::server::protocol
