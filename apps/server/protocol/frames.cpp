#include "server/protocol/frames.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <framewell/limits.hpp>

#include "server/protocol/elements.hpp"
#include "server/protocol/gathering.hpp"
#include "server/protocol/head_outputs.hpp"
#include "server/protocol/metadata.hpp"
#include "server/protocol/parameters.hpp"

namespace framewell::server::protocol {
namespace {

// A model's own tensors are as large for a frame of one pixel as for any other.
constexpr std::int64_t most_raw_pixels = 1 << 24;
constexpr std::int64_t most_prepared_pixels = 4 * most_raw_pixels;

std::int64_t input_pixels(const ModelInfo& model) {
  return std::int64_t{*model.input->width} * *model.input->height;
}

void check_frames(const Input& frames, const ServedModel& model, std::int64_t max_pixels) {
  const Shape& shape = frames.shape;
  if (frames.type != DataType::uint8 || shape.size() != 4 || shape[3] != 3 ||
      count_of(shape) == 0) {
    refuse(Status::bad_request,
           "the input 'frames' must be UINT8 [N,H,W,3] and not empty, but {} {} was given",
           datatype_of(frames.type), shape_text(shape));
  }
  if (shape[0] > most_frames(model)) {
    refuse(Status::too_large, "the request has {} frames, and the limit is {}", shape[0],
           most_frames(model));
  }
  if (shape[1] * shape[2] > max_pixels || std::max(shape[1], shape[2]) > limits::frame_side) {
    refuse(Status::too_large, "the frames are {}x{}, and the limit is {} pixels and {} on a side",
           shape[2], shape[1], max_pixels, limits::frame_side);
  }
}

void check_may_be_raw(const ModelInfo& model, std::int64_t count) {
  const std::int64_t most = std::max<std::int64_t>(most_raw_pixels / input_pixels(model), 1);
  if (count > most) {
    refuse(Status::too_large,
           "the request has {} frames, and the limit for this model's own outputs is {}", count,
           most);
  }
  if (model.head != Head::raw && model.inputs.size() > 1) {
    refuse(Status::bad_request,
           "this model has several inputs, so 'frames' gives only its head's outputs; send its own "
           "inputs for its own outputs");
  }
}

Answers blank_answers(const ModelInfo& model, const Wishes& wishes, std::int64_t count) {
  Answers answers{.of_frames = true};
  if (wishes.outputs.empty()) (model.head == Head::raw ? answers.raw : answers.found).resize(count);
  for (const WantedOutput& wanted : wishes.outputs) {
    const bool of_head = head_output(model, wanted.name) != nullptr;
    if (!of_head) check_has_output(model, wanted.name, head_outputs(model));
    if (of_head && wanted.classes > 0) {
      refuse(Status::bad_request,
             "classification is for the model's own outputs, and {} is its head's",
             in_quotes(wanted.name));
    }
    (of_head ? answers.found : answers.raw).resize(count);
  }
  if (!answers.raw.empty()) check_may_be_raw(model, count);
  return answers;
}

/// All of a request's places or none. Were its frames admitted one by one, then under overload each
/// place would go to a request whose next frame is refused, and nobody would get an answer.
Claims claim_room(const std::string& name, const ServedModel& model, const Answers& answers,
                  int priority) {
  const std::int64_t runs = std::ssize(answers.found) + std::ssize(answers.raw);
  if (runs > model.queue_places) {
    refuse(Status::too_large,
           "each frame runs twice, for the head's outputs and the model's own, so the limit is {}",
           model.queue_places / 2);
  }
  Claims claims{model.frames.take(runs, model.queue_places, priority)};
  if (!answers.raw.empty() && model.info->head != Head::raw) {
    const std::int64_t pixels = std::ssize(answers.raw) * input_pixels(*model.info);
    claims.push_back(model.prepared_pixels.take(pixels, std::max(pixels, most_prepared_pixels)));
  }
  if (std::ranges::count(claims, nullptr) > 0) {
    refuse(Status::too_many, "the model {} has too many frames waiting; try again shortly",
           in_quotes(name));
  }
  return claims;
}

Frame frame_at(const Tensor& frames, std::size_t index) {
  const Shape& shape = frames.shape();
  return Frame({.format = PixelFormat::rgb,
                .width = static_cast<int>(shape[2]),
                .height = static_cast<int>(shape[1]),
                .planes = {{{frames.bytes().data() + index * frames.view().strides[0]}}}},
               frames.owner());
}

/// Engine::prepare widens what the network sees to float32, so this loses nothing.
Tensor narrowed(const Tensor& prepared, DataType type) {
  if (type == DataType::float32) return prepared;
  return with_element_type(type, [&]<typename T>(T) {
    return filled_tensor<T>(type, prepared.shape(), [&](std::span<T> to) {
      std::ranges::transform(prepared.floats(), to.begin(), [](float value) {
        if constexpr (std::same_as<T, Half>) {
          return Half::nearest(value);
        } else {
          return static_cast<T>(value);
        }
      });
    });
  });
}

void submit_for_raw(const ServedModel& model, const Frame& frame, const RequestOptions& options,
                    Engine::Callback done) {
  const Engine& engine = model.engine();
  if (model.info->head == Head::raw) return engine.submit(frame, options, std::move(done));
  // A head keeps the network's outputs to itself, so the frame goes round it as a tensor.
  const TensorInfo& input = model.info->inputs.front();
  const Tensor seen = narrowed(engine.prepare(frame, std::nullopt, options.correction), input.type);
  engine.submit(NamedTensors{{input.name, seen}}, options, std::move(done));
}

}  // namespace

bool means_frames(const ModelInfo& model, std::string_view input, DataType type) {
  return input == frames_input && std::ranges::none_of(model.inputs, [&](const TensorInfo& own) {
           return own.name == input && (own.type == type || !model.input);
         });
}

int most_frames(const ServedModel& model) {
  return std::min(limits::batch, model.spec.options.max_queue);
}

void submit_frames(const std::string& name, const ServedModel& model, InferRequest request,
                   std::int64_t max_pixels, const Reply& reply) {
  const ModelInfo& info = *model.info;
  if (!info.input) {
    refuse(Status::bad_request, "the model has no input 'frames': {}", info.why_no_frames);
  }
  if (request.inputs.size() > 1) {
    refuse(Status::bad_request, "'frames' takes the place of all other inputs, so send it alone");
  }
  // Only here, since clients of other servers may send their own parameters with tensors.
  if (request.unknown_parameter) {
    refuse(Status::bad_request, "'frames' has no parameter {}; it has {}, priority and timeout",
           in_quotes(*request.unknown_parameter), fmt::join(threshold_names, ", "));
  }
  const Input& input = request.inputs.front();
  check_frames(input, model, max_pixels);
  Answers answers = blank_answers(info, request.wishes, input.shape[0]);
  if (!request.options.classes.empty()) answers.classes_of = model.info;
  const std::size_t found = answers.found.size();
  const std::size_t raw = answers.raw.size();
  const Tensor frames = input.read();

  Claims claims = claim_room(name, model, answers, request.options.priority);
  claims.push_back(request.large_body);
  const auto gathering = std::make_shared<Gathering>(reply, name, std::move(request.wishes),
                                                     std::move(answers), std::move(claims));
  try {
    for (std::size_t i = 0; i < found && !gathering->failed(); ++i) {
      model.engine().submit(frame_at(frames, i), request.options, gathering->for_found(i));
    }
    for (std::size_t i = 0; i < raw && !gathering->failed(); ++i) {
      submit_for_raw(model, frame_at(frames, i), request.options, gathering->for_raw(i));
    }
  } catch (...) {
    gathering->fail(std::current_exception());
  }
}

}  // namespace framewell::server::protocol
