#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <framewell/error.hpp>
#include <framewell/lens.hpp>
#include <framewell/model.hpp>
#include <framewell/tensor.hpp>

namespace framewell {

/// In the pixels of the frame as a viewer shows it.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

struct Point {
  float x = 0;
  float y = 0;
};

/// A convex quadrilateral, in the same pixels as a Box. Its corners are the top left, top right,
/// bottom right and bottom left of what it shows, so their order turns it upright.
struct Quad {
  std::array<Point, 4> corners{};
};

/// Straightens a camera's frames as they are prepared. What is found is still given in the frame's
/// own pixels, and so are regions. All its figures are of the frame as a viewer shows it.
struct Correction {
  std::optional<Lens> lens;
  /// Where the frame shows the corners of a rectangle, such as a page or a stretch of road. The
  /// network sees that alone, from straight ahead.
  std::optional<Quad> perspective;
  /// That rectangle's true width over its height. 0 goes by the lengths of its edges in the frame.
  double aspect = 0;
  /// The size of the frames that these were measured on, which a lens must have. They are scaled
  /// to a frame of another size but the same shape, and a frame of another shape is refused.
  int width = 0;
  int height = 0;

  bool empty() const noexcept { return !lens && !perspective; }
};

/// For the `db` head. The defaults are PaddleOCR's.
struct TextDetectionOptions {
  float pixel_threshold = 0.3F;  ///< A pixel above this probability is text.
  float line_threshold = 0.6F;   ///< The least mean probability of a line.
  float unclip_ratio = 1.5F;     ///< A line grows by this times its area over its perimeter.
};

/// A head ignores the thresholds of other heads; `db` reads `text` and not `confidence`.
struct RequestOptions {
  float confidence = 0.25F;  ///< A detection's score must be above it.
  float iou = 0.45F;         ///< A box that overlaps a better one of its class by more is dropped.
  std::vector<int> classes;  ///< Only these are reported. Empty means all.
  int max_detections = 300;
  int top_k = 5;  ///< Of a classifier's classes.
  TextDetectionOptions text;
  /// Without an answer by then it fails with ErrorCode::deadline_exceeded; sooner, if the measured
  /// cost of a batch shows that none can come.
  std::optional<std::chrono::nanoseconds> deadline;
  int priority = 0;  ///< A higher one goes first, among all the models of its GPU.
  Correction correction;
  /// Leaves Result::outputs on the GPU that ran the model. On the CPU it changes nothing.
  bool gpu_outputs = false;
};

struct TextLine {
  float score = 0;
  Quad quad;
};

struct Text {
  std::string utf8;
  float score = 0;  ///< The mean over its characters; 0 without any.
};

/// Its name is ModelInfo::labels[class_id].
struct Detection {
  int class_id = 0;
  float score = 0;
  Box box;
};

struct ClassScore {
  int class_id = 0;
  float score = 0;
};

/// The three stages are those of the request's whole batch, and on a GPU come from its events.
struct Timing {
  double queue_ms = 0;
  double prepare_ms = 0;
  double network_ms = 0;
  double head_ms = 0;
  double total_ms = 0;
  int batch = 0;
};

/// The model's head decides which member is filled. Detections and classes come best first.
struct Result {
  std::optional<Error> error;  ///< Set only where a call reports a status instead of throwing.
  std::vector<Detection> detections;
  std::vector<ClassScore> classes;
  std::vector<float> embedding;  ///< Of unit length.
  std::vector<TextLine> lines;   ///< In reading order.
  Text text;
  /// For the raw head and for raw tensors: dense, complete, and in host memory unless
  /// RequestOptions::gpu_outputs was set. Each one's Location says where. They may outlive the
  /// runtime. GPU memory is reused once its last Tensor goes, so read it through lend_to_stream().
  NamedTensors outputs;
  Timing timing;
  /// The model that answered, whose labels the classes index. A reload may change it.
  std::shared_ptr<const ModelInfo> model;
};

}  // namespace framewell
