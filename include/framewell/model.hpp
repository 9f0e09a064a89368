#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/tensor.hpp>

namespace framewell {

/// How a model's outputs become a result.
enum class Head { yolov5, yolov8, yolo_end_to_end, yolox, detr, classification, embedding, raw };

enum class Resize {
  letterbox,         ///< Keeps the aspect ratio, centred on padding.
  letterbox_corner,  ///< The same, at the top left, as YOLOX is trained.
  stretch,           ///< Fills the input, whatever the aspect ratio.
  crop,              ///< Keeps the aspect ratio, fills the input, and loses the margins.
};

enum class ChannelOrder { rgb, bgr };

/// Of the `cuda` back end's weights and activations. It always accumulates in float32.
enum class Precision { float16, float32 };

FRAMEWELL_API std::string_view to_string(Head head) noexcept;
FRAMEWELL_API std::string_view to_string(Resize resize) noexcept;
FRAMEWELL_API std::string_view to_string(ChannelOrder order) noexcept;
FRAMEWELL_API std::string_view to_string(Precision precision) noexcept;

/// How a frame becomes the model's input: (level * scale - mean) / deviation, where a level runs
/// from 0 to 255 whatever the frame's depth. What is unset comes from the model's metadata and
/// head.
struct InputOptions {
  std::optional<int> width;  ///< For a model that leaves its size open.
  std::optional<int> height;
  std::optional<Resize> resize;
  std::optional<ChannelOrder> order;
  std::optional<float> scale;
  std::optional<std::array<float, 3>> mean;  ///< In the model's channel order.
  std::optional<std::array<float, 3>> deviation;
  std::optional<float> padding;  ///< The level of a letterbox's margins.
};

struct WarmupStep {
  int batch = 0;
  int index = 0;  ///< Of `count` batch sizes.
  int count = 0;
  double first_ms = 0;
  double steady_ms = 0;
};

struct ModelOptions {
  std::string name;  ///< In logs and the memory report. Empty means the file's stem.
  /// "cuda" or "onnxruntime". Empty means "cuda" on a GPU, if it can take the model.
  std::string backend;
  std::string provider;  ///< ONNX Runtime's: "cpu" (or empty), "cuda" or "tensorrt".
  int max_batch = 8;
  int max_queue = 4096;  ///< Requests that may wait; more are refused.
  Precision precision = Precision::float16;
  bool cuda_graphs = true;
  bool cache = true;  ///< Keep compiled layers in $XDG_CACHE_HOME/framewell or ~/.cache/framewell.
  std::optional<Head> head;
  std::filesystem::path labels;  ///< Class names, one a line; else those in the metadata.
  InputOptions input;
  /// The shapes to warm up, for raw inputs that have open axes besides the batch.
  std::map<std::string, Shape> shapes;
  std::function<void(const WarmupStep&)> on_warmup;
};

struct TensorInfo {
  std::string name;
  DataType type = DataType::float32;
  Shape shape;  ///< -1 marks an open axis.
};

struct ModelInfo {
  std::string name;
  int opset = 0;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::map<std::string, std::string> metadata;
  std::optional<Head> head;  ///< Unset where the model is ambiguous.
  std::vector<std::string> labels;
  /// How frames are prepared, all filled in. Unset where the model cannot take frames as loaded.
  std::optional<InputOptions> input;
  std::string why_no_frames;  ///< The cause and the remedy, where `head` or `input` is unset.
  /// What keeps the model off the `cuda` back end; both are empty where it can run there.
  std::vector<std::string> unsupported_operators;
  std::string why_not_cuda;
};

/// Reads a model without running it. Needs no GPU.
FRAMEWELL_API ModelInfo inspect(const std::filesystem::path& model,
                                const ModelOptions& options = {});

}  // namespace framewell
