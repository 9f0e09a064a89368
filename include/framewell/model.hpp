#pragma once

#include <array>
#include <cstdint>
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
enum class Head {
  yolov5,
  yolov8,
  yolo_end_to_end,
  yolox,
  detr,
  classification,
  embedding,
  db,   ///< Finds lines of text, as PP-OCR's detector does.
  ctc,  ///< Reads one line of text.
  raw,
};

/// How a frame is fitted to a model's input.
enum class Resize {
  letterbox,         ///< Keeps the aspect ratio, centred on padding.
  letterbox_corner,  ///< The same, at the top left, as YOLOX is trained.
  stretch,           ///< Fills the input, whatever the aspect ratio.
  fit_height,        ///< Fills the height, and takes the width that keeps the aspect ratio.
  limit,             ///< Shrinks only what is larger than the input, to multiples of 32.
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
  /// For a model that leaves its size open. With `fit_height` and `limit`, the largest size.
  std::optional<int> width;
  std::optional<int> height;
  std::optional<Resize> resize;
  std::optional<ChannelOrder> order;
  std::optional<float> scale;
  std::optional<std::array<float, 3>> mean;  ///< In the model's channel order.
  std::optional<std::array<float, 3>> deviation;
  std::optional<float> padding;  ///< The level of a letterbox's margins.
};

/// The shapes that an input may have. Both ends count.
struct ShapeRange {
  Shape least;
  Shape most;
};

/// One batch size that a load has warmed up.
struct WarmupStep {
  std::vector<Shape> shapes;  ///< Of the inputs, for one item.
  int batch = 0;
  int index = 0;  ///< Of `count` batch sizes at these shapes.
  int count = 0;
  double first_ms = 0;   ///< What its first run took.
  double steady_ms = 0;  ///< What a later run took.
};

struct ModelOptions {
  std::string name;  ///< In logs and the memory report. Empty means the file's stem.
  /// "cuda" or "onnxruntime". Empty means "cuda" on a GPU, if it can take the model.
  std::string backend;
  std::string provider;  ///< ONNX Runtime's: "cpu" (or empty), "cuda" or "tensorrt".
  int max_batch = 8;     ///< Requests that may run together.
  int max_queue = 4096;  ///< Requests that may wait on each GPU; more are refused.
  Precision precision = Precision::float16;
  bool cuda_graphs = true;  ///< Launch each batch as one graph, and not kernel by kernel.
  bool cache = true;  ///< Keep compiled layers in $XDG_CACHE_HOME/framewell or ~/.cache/framewell.
  std::optional<Head> head;  ///< Unset means the one that the model's outputs suggest.
  /// Class names or a recogniser's dictionary, one a line; else those in the metadata.
  std::filesystem::path labels;
  InputOptions input;
  /// A shape to warm up, for inputs that have open axes. Unlike a range, it refuses no other.
  std::map<std::string, Shape> shapes;
  /// Steps across these are warmed up, and a shape outside them is refused. A range of batch sizes
  /// takes the place of `max_batch`.
  std::map<std::string, ShapeRange> ranges;
  /// What shapes that are compiled after the load may hold, beyond what they share with the others.
  std::int64_t shape_cache_bytes = std::int64_t{1} << 30;
  std::function<void(const WarmupStep&)> on_warmup;  ///< Reports a load's progress.
};

struct TensorInfo {
  std::string name;
  DataType type = DataType::float32;
  Shape shape;  ///< -1 marks an open axis.
};

/// A node that the `cuda` back end cannot run.
struct UnsupportedNode {
  std::string name;
  std::string op;
  std::string reason;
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
  /// What keeps the model off the `cuda` back end; all are empty where it can run there.
  std::vector<std::string> unsupported_operators;
  std::vector<UnsupportedNode> unsupported_nodes;
  std::string why_not_cuda;
};

/// One step of a compiled network, timed alone.
struct LayerTime {
  std::string name;  ///< Of the ONNX node that it came from.
  std::string kind;  ///< What it computes, with its shapes.
  std::string plan;  ///< What runs it.
  double microseconds = 0;
  double limit_microseconds = 0;  ///< What its bytes or its arithmetic take at the GPU's best rate.
  std::int64_t bytes = 0;         ///< Each operand read or written once.
  std::int64_t flops = 0;
};

/// Reads a model without running it. Needs no GPU.
FRAMEWELL_API ModelInfo inspect(const std::filesystem::path& model,
                                const ModelOptions& options = {});

}  // namespace framewell
