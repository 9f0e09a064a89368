#include "heads/image_input.hpp"

#include <cmath>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/metadata.hpp"

namespace framewell {
namespace {

using namespace heads;
using Triple = std::array<float, 3>;

bool is_channel_count(std::int64_t side) { return side == 1 || side == 3; }

/// Ultralytics' imgsz is height, then width.
std::optional<int> metadata_side(const Metadata& metadata, int axis) {
  try {
    const auto sides = metadata_numbers(metadata, "imgsz", 2, "size");
    if (!sides || (*sides)[axis] < 1 || (*sides)[axis] > limits::frame_side) return std::nullopt;
    return static_cast<int>((*sides)[axis]);
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

/// What each family of models is usually trained with.
Preparation customary(const HeadSpec& head, const Metadata& metadata, int channels) {
  Preparation preparation{.resize = Resize::stretch};
  bool imagenet = head.kind == Head::embedding;
  if (head.kind == Head::yolox) {
    preparation = {.resize = Resize::letterbox_corner, .order = ChannelOrder::bgr, .scale = 1};
  } else if (head.kind == Head::db) {
    preparation = {.resize = Resize::limit, .order = ChannelOrder::bgr};
    imagenet = true;
  } else if (head.kind == Head::ctc) {
    preparation = {.resize = Resize::fit_height,
                   .order = ChannelOrder::bgr,
                   .mean = {0.5F, 0.5F, 0.5F},
                   .deviation = {0.5F, 0.5F, 0.5F},
                   .padding = 127.5F};
  } else if (head.kind == Head::detr) {
    imagenet = head.activation == Activation::softmax;
  } else if (head.kind == Head::classification) {
    preparation.resize = Resize::crop;
    imagenet = metadata_text(metadata, "task") != "classify";
  } else if (is_detector(head.kind) || metadata.contains("task")) {
    preparation.resize = Resize::letterbox;
  }
  if (imagenet && channels == 3) {
    preparation.mean = {0.485F, 0.456F, 0.406F};
    preparation.deviation = {0.229F, 0.224F, 0.225F};
  }
  return preparation;
}

Triple metadata_triple(const Metadata& metadata, const std::string& key, const Triple& fallback) {
  const auto numbers = metadata_numbers(metadata, key, 3, key);
  if (!numbers) return fallback;
  return {static_cast<float>((*numbers)[0]), static_cast<float>((*numbers)[1]),
          static_cast<float>((*numbers)[2])};
}

void check_levels(const Preparation& chosen, const InputOptions& options) {
  const auto require = [](bool valid, bool from_option, const char* key, const char* wanted) {
    if (valid) return;
    if (!from_option) bad_metadata(key, wanted, key);
    fail(ErrorCode::invalid_argument, "--{} must be {}", key, wanted);
  };
  require(std::isnormal(chosen.scale), options.scale.has_value(), "scale", "finite and not 0");
  require(chosen.padding >= 0 && chosen.padding <= 255, true, "padding", "from 0 to 255");
  for (int channel = 0; channel < chosen.channels; ++channel) {
    require(std::isfinite(chosen.mean[channel]), options.mean.has_value(), "mean", "finite");
    require(std::isnormal(chosen.deviation[channel]), options.deviation.has_value(), "std",
            "finite and not 0");
  }
}

}  // namespace

Shape image_input_shape(const std::vector<TensorInfo>& inputs, const Metadata& metadata,
                        const InputOptions& options) {
  constexpr std::string_view remedy = "give it tensors, as `framewell infer` does";
  if (inputs.size() != 1) {
    fail(ErrorCode::invalid_argument, "the model has {} inputs, and frames fill only one; {}",
         inputs.size(), remedy);
  }
  const TensorInfo& input = inputs[0];
  Shape shape = input.shape;
  const bool last = shape.size() == 4 && has_channels_last(shape);
  const bool pixels = input.type == DataType::float32 || input.type == DataType::float16 ||
                      input.type == DataType::uint8;
  if (!pixels || shape.size() != 4 || !(last || shape[1] < 0 || is_channel_count(shape[1]))) {
    fail(ErrorCode::invalid_argument,
         "the model's input is {} {}, not an image of 1 or 3 channels in float32, float16 or "
         "uint8; {}",
         to_string(input.type), to_string(shape), remedy);
  }
  if (shape[0] < 0) shape[0] = 1;
  if (!last && shape[1] < 0) shape[1] = 3;

  for (int axis = 0; axis < 2; ++axis) {
    std::int64_t& side = shape[(last ? 1 : 2) + axis];
    std::optional<int> wanted = axis == 0 ? options.height : options.width;
    if (side >= 0 && wanted && *wanted != side) {
      fail(ErrorCode::invalid_argument, "the model's input is fixed at {}; leave out --size",
           to_string(input.shape));
    }
    if (side < 0 && !wanted) wanted = metadata_side(metadata, axis);
    if (side < 0 && !wanted) {
      fail(ErrorCode::invalid_argument,
           "the model's input {} leaves its size open; pass --size WxH", to_string(input.shape));
    }
    if (wanted) side = *wanted;
    if (side < 1 || side > limits::frame_side) {
      fail(side < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
           "the input's {} is {}, but must be from 1 to {}", axis == 0 ? "height" : "width", side,
           limits::frame_side);
    }
  }
  checked_bytes(input.type, shape);
  return shape;
}

namespace heads {

bool has_channels_last(const Shape& shape) {
  return !is_channel_count(shape[1]) && is_channel_count(shape[3]);
}

Preparation choose_preparation(const TensorInfo& input, const HeadSpec& head,
                               const Metadata& metadata, const InputOptions& options) {
  const bool last = has_channels_last(input.shape);
  const auto channels = static_cast<int>(input.shape[last ? 3 : 1]);
  Preparation usual = customary(head, metadata, channels);
  if (input.type == DataType::uint8) {
    usual = {.resize = usual.resize, .order = usual.order, .scale = 1, .padding = usual.padding};
  }

  // Metadata is read only where no option stands in for it, so a flag mends a faulty value.
  Preparation chosen{.width = head.input_width, .height = head.input_height, .channels = channels};
  chosen.resize = options.resize
                      ? *options.resize
                      : metadata_choice(metadata, "resize", Resize::crop).value_or(usual.resize);
  chosen.order = options.order
                     ? *options.order
                     : metadata_choice(metadata, "order", ChannelOrder::bgr).value_or(usual.order);
  // PaddleOCR trains on blue, green and red with ImageNet's figures for red, green and blue.
  if (chosen.order == ChannelOrder::bgr && head.kind != Head::db) {
    std::swap(usual.mean[0], usual.mean[2]);
    std::swap(usual.deviation[0], usual.deviation[2]);
  }
  chosen.scale = options.scale.value_or(usual.scale);
  if (!options.scale && metadata.contains("scale")) {
    chosen.scale = static_cast<float>(metadata_numbers(metadata, "scale", 1, "scale")->front());
  }
  chosen.mean = options.mean ? *options.mean : metadata_triple(metadata, "mean", usual.mean);
  chosen.deviation =
      options.deviation ? *options.deviation : metadata_triple(metadata, "std", usual.deviation);
  chosen.padding = options.padding.value_or(usual.padding);
  chosen.limit = {chosen.width, chosen.height};
  check_levels(chosen, options);
  return chosen;
}

}  // namespace heads
}  // namespace framewell
