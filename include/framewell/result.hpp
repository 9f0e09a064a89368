#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include <framewell/error.hpp>
#include <framewell/tensor.hpp>

namespace framewell {

struct RequestOptions {
  float confidence = 0.25F;  ///< A detection's score must be above it.
  float iou = 0.45F;         ///< A box that overlaps a better one of its class by more is dropped.
  std::vector<int> classes;  ///< Only these are reported. Empty means all.
  int max_detections = 300;
  int top_k = 5;  ///< Of a classifier's classes.
  /// A request that has not started by then fails with ErrorCode::deadline_exceeded.
  std::optional<std::chrono::nanoseconds> deadline;
};

/// In the pixels of the frame as a viewer shows it.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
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

/// The model's head decides which member is filled. Lists are sorted by falling score.
struct Result {
  std::optional<Error> error;  ///< Set only where a call reports a status instead of throwing.
  std::vector<Detection> detections;
  std::vector<ClassScore> classes;
  std::vector<float> embedding;  ///< Of unit length.
  NamedTensors outputs;          ///< For the raw head and for raw tensors, in host memory.
  Timing timing;
};

}  // namespace framewell
