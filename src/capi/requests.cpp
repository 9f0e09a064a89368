#include "capi/result.hpp"
#include "capi/runtime.hpp"
#include "capi/settings.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

constexpr std::int64_t most_regions = 1 << 20;

template <typename Input>
fw_result submit_one(const Use<EngineObject>& engine, const Input& input, const char* settings) {
  const auto answer = std::make_shared<Answer>();
  engine->value.submit(input, request_settings(settings),
                       [answer](Result result) { answer->set(std::move(result)); });
  return adopt(engine, std::make_unique<ResultObject>(answer));
}

/// A Box and a Quad are just their numbers.
template <typename Region>
std::vector<Region> regions_of(const float* numbers, std::int64_t count) {
  static_assert(sizeof(Box) == 4 * sizeof(float) && sizeof(Quad) == 8 * sizeof(float));
  std::vector<Region> regions(count);
  const auto bytes = std::as_writable_bytes(std::span(regions));
  std::copy_n(reinterpret_cast<const std::byte*>(numbers), bytes.size(), bytes.begin());
  return regions;
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_engine_infer(fw_engine engine, fw_frame frame, const char* settings, fw_result* result,
                          fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(result, "result");
    const Use<EngineObject> held(engine);
    const auto answer = std::make_shared<Answer>();
    answer->set(
        held->value.infer(Use<FrameObject>(frame)->picture.frame, request_settings(settings)));
    made = adopt(held, std::make_unique<ResultObject>(answer));
  });
}

fw_status fw_engine_submit(fw_engine engine, fw_frame frame, const char* settings,
                           fw_result* result, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(result, "result");
    const Use<EngineObject> held(engine);
    made = submit_one(held, Use<FrameObject>(frame)->picture.frame, settings);
  });
}

fw_status fw_engine_submit_regions(fw_engine engine, fw_frame frame, const float* regions,
                                   int32_t numbers, int64_t count, const char* settings,
                                   fw_result* results, fw_error* error) {
  return guarded(error, [&] {
    if (count > most_regions) {
      refuse(FW_LIMIT_EXCEEDED, "{} regions are past the limit of {}", count, most_regions);
    }
    std::ranges::fill(array_of(results, count, "results"), 0);
    check_array(regions, count, "regions");
    if (numbers != 4 && numbers != 8) {
      refuse(FW_INVALID_ARGUMENT, "a region has 4 or 8 numbers, and not {}", numbers);
    }
    const Use<EngineObject> held(engine);
    const Use<FrameObject> whole(frame);
    const RequestOptions options = request_settings(settings);
    std::vector<std::shared_ptr<Answer>> answers(count);
    std::ranges::generate(answers, [] { return std::make_shared<Answer>(); });
    const Engine::ListCallback done = [answers](std::vector<Result> found) {
      for (std::size_t i = 0; i < found.size(); ++i) answers[i]->set(std::move(found[i]));
    };
    if (numbers == 4) {
      held->value.submit(whole->picture.frame, regions_of<Box>(regions, count), options, done);
    } else {
      held->value.submit(whole->picture.frame, regions_of<Quad>(regions, count), options, done);
    }
    std::vector<fw_result> made(count);
    for (std::int64_t i = 0; i < count; ++i)
      made[i] = adopt(held, std::make_unique<ResultObject>(answers[i]));
    std::ranges::copy(made, results);
  });
}

fw_status fw_engine_submit_tensors(fw_engine engine, const fw_tensor* inputs, int64_t count,
                                   const char* settings, fw_result* result, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(result, "result");
    const Use<EngineObject> held(engine);
    std::vector<Use<TensorObject>> pins;
    NamedTensors named;
    for (const fw_tensor input : array_of(inputs, count, "inputs")) {
      if (const auto& tensor = pins.emplace_back(input)->value; !named.insert(tensor).second) {
        refuse(FW_INVALID_ARGUMENT, "two of the inputs are named '{}'", tensor.first);
      }
    }
    made = submit_one(held, named, settings);
  });
}
