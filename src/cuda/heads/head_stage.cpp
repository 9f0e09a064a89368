#include "cuda/heads/head_stage.hpp"

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "heads/request.hpp"

namespace framewell::cuda {
namespace {

HeadOutput output_of(const std::vector<TensorView>& outputs, const Columns& columns, int frames) {
  const auto fits = [&](const TensorView& output) {
    return (output.type == DataType::float32 || output.type == DataType::float16) &&
           element_count(output.shape) >= frames * columns.frame_stride;
  };
  if (columns.output >= std::ssize(outputs) || !fits(outputs[columns.output])) {
    fail(ErrorCode::internal, "output {} does not fit the model's head", columns.output);
  }
  const TensorView& output = outputs[columns.output];
  return {output.data, output.type == DataType::float16};
}

std::int64_t entry_bytes(const HeadSpec& head) {
  const std::size_t bytes =
      sizeof(HeadEntry) + heads::filter_words(head.classes) * sizeof(std::uint32_t);
  return round_up(static_cast<std::int64_t>(bytes), alignof(HeadEntry));
}

std::int64_t answer_bytes(const HeadSpec& head, const RequestOptions& options) {
  const std::size_t record = head.kind == Head::embedding ? sizeof(float)
                             : is_detector(head.kind)     ? sizeof(Detection)
                                                          : sizeof(ClassScore);
  return static_cast<std::int64_t>(sizeof(int) + heads::result_capacity(head, options) * record);
}

std::int64_t largest_answer(const HeadSpec& head) {
  return answer_bytes(head, {.max_detections = limits::detections, .top_k = limits::detections});
}

template <typename Record>
void read_answer(const std::byte* answer, std::vector<Record>& records) {
  const auto* first = reinterpret_cast<const Record*>(answer + sizeof(int));
  records.assign(first, first + *reinterpret_cast<const int*>(answer));
}

}  // namespace

HeadStage::HeadStage(Gpu& gpu, const std::string& owner, const HeadSpec& head,
                     const std::vector<TensorView>& outputs, int max_frames)
    : arguments_{.head = head, .scores = output_of(outputs, head.scores, max_frames)},
      max_frames_(max_frames),
      table_(gpu.allocate(max_frames * entry_bytes(head), {owner, MemoryPurpose::tables})),
      answers_(gpu.allocate(max_frames * largest_answer(head), {owner, MemoryPurpose::workspace})),
      table_staging_(gpu, table_.size(), {owner, MemoryPurpose::tables}),
      answer_staging_(gpu, answers_.size(), {owner, MemoryPurpose::staging}) {
  if (head.kind == Head::raw || head.kind == Head::db) {
    fail(ErrorCode::internal, "the {} head has no kernels", to_string(head.kind));
  }
  answer_offsets_.reserve(max_frames + 1);
  arguments_.table = table_.data();
  arguments_.entry_bytes = entry_bytes(head);
  arguments_.answers = answers_.data();

  const std::int64_t cells = std::int64_t{max_frames} * head.cells;
  best_ = gpu.allocate(cells * std::int64_t{sizeof(ClassScore)}, {owner, MemoryPurpose::workspace});
  arguments_.best = reinterpret_cast<ClassScore*>(best_.data());
  if (!is_detector(head.kind)) return;
  ranks_ =
      gpu.allocate(cells * std::int64_t{sizeof(heads::Rank)}, {owner, MemoryPurpose::workspace});
  arguments_.boxes = output_of(outputs, head.boxes, max_frames);
  if (head.listed) {
    arguments_.class_ids = static_cast<const std::int64_t*>(outputs.at(head.class_ids.output).data);
  }
  arguments_.ranks = reinterpret_cast<heads::Rank*>(ranks_.data());
}

void HeadStage::bind(Stream& stream, std::span<const HeadRequest> requests, int padded) {
  if (padded < std::ssize(requests) || padded > max_frames_) {
    fail(ErrorCode::internal, "{} requests padded to {} do not fit a slot of {}", requests.size(),
         padded, max_frames_);
  }
  const HeadSpec& head = arguments_.head;
  const std::int64_t table_bytes = padded * arguments_.entry_bytes;
  std::byte* next = table_staging_.host().data();
  std::fill_n(next, table_bytes, std::byte{0});
  bound_ = 0;
  answer_offsets_.assign(1, 0);
  for (const HeadRequest& request : requests) {
    const RequestOptions& options = *request.options;
    auto* entry = reinterpret_cast<HeadEntry*>(next);
    *entry = {.placement = request.placement,
              .confidence = options.confidence,
              .iou = options.iou,
              .capacity = heads::result_capacity(head, options),
              .answer_offset = answer_offsets_.back()};
    const std::size_t words = heads::filter_words(head.classes);
    heads::write_filter(head, options, {reinterpret_cast<std::uint32_t*>(entry + 1), words});
    answer_offsets_.push_back(entry->answer_offset + answer_bytes(head, options));
    next += arguments_.entry_bytes;
  }
  table_staging_.upload(stream, table_.data(), table_bytes);
  bound_ = padded;
}

void HeadStage::enqueue(Stream& stream, int padded) const {
  if (padded > bound_) {
    fail(ErrorCode::internal, "{} requests were launched, but {} bound", padded, bound_);
  }
  const Head kind = arguments_.head.kind;
  const auto launch = kind == Head::embedding        ? launch_embed
                      : kind == Head::classification ? launch_classify
                      : kind == Head::ctc            ? launch_read
                                                     : launch_detect;
  launch(arguments_, padded, native(stream));
}

void HeadStage::collect(Stream& stream, std::span<Result* const> results) {
  if (bound_ == 0 || results.size() + 1 != answer_offsets_.size()) {
    fail(ErrorCode::internal, "{} results do not match the bound requests", results.size());
  }
  answer_staging_.download(stream, answers_.data(), answer_offsets_.back());
  const std::byte* answers = answer_staging_.host().data();
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::byte* answer = answers + answer_offsets_[index];
    if (arguments_.head.kind == Head::embedding) {
      read_answer(answer, results[index]->embedding);
    } else if (is_detector(arguments_.head.kind)) {
      read_answer(answer, results[index]->detections);
    } else {
      read_answer(answer, results[index]->classes);
    }
  }
}

}  // namespace framewell::cuda
