#include "cli/run/result_line.hpp"

#include <cmath>
#include <cstdint>

namespace framewell::cli {
namespace {

float half_to_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const auto fraction = static_cast<float>(bits & 0x3ff);
  if (exponent == 0x1f) return NAN;  // JSON does not tell it from an infinity.
  const float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

template <typename Element>
std::span<const Element> elements(const Tensor& tensor) {
  const std::span<const std::byte> bytes = tensor.bytes();
  return {reinterpret_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
}

Json values_json(const Tensor& tensor) {
  switch (tensor.type()) {
    case DataType::float32:
      return Json::array(elements<float>(tensor));
    case DataType::float16:
      return Json::array(elements<std::uint16_t>(tensor), half_to_float);
    case DataType::float64:
      return Json::array(elements<double>(tensor));
    case DataType::int8:
      return Json::array(elements<std::int8_t>(tensor));
    case DataType::int16:
      return Json::array(elements<std::int16_t>(tensor));
    case DataType::int32:
      return Json::array(elements<std::int32_t>(tensor));
    case DataType::int64:
      return Json::array(elements<std::int64_t>(tensor));
    case DataType::uint8:
      return Json::array(elements<std::uint8_t>(tensor));
    case DataType::uint16:
      return Json::array(elements<std::uint16_t>(tensor));
    case DataType::uint32:
      return Json::array(elements<std::uint32_t>(tensor));
    case DataType::uint64:
      return Json::array(elements<std::uint64_t>(tensor));
    case DataType::boolean:
      return Json::array(elements<std::uint8_t>(tensor), [](std::uint8_t bit) { return bit != 0; });
  }
  return {};
}

Json outputs_json(const NamedTensors& outputs) {
  Json named = Json::object();
  for (const auto& [name, tensor] : outputs) {
    named.add(name, Json::object({{"type", to_string(tensor.type())},
                                  {"shape", Json::array(tensor.shape())},
                                  {"data", values_json(tensor)}}));
  }
  return named;
}

Json box_json(const Box& box) {
  return Json::array(std::array{box.left, box.top, box.right, box.bottom},
                     [](float side) { return Json::rounded(side, 1); });
}

Json text_line_json(const TextLine& line) {
  const auto point = [](const Point& at) {
    return Json::array(std::array{at.x, at.y}, [](float side) { return Json::rounded(side, 1); });
  };
  return Json::object(
      {{"score", Json::rounded(line.score, 4)}, {"quad", Json::array(line.quad.corners, point)}});
}

}  // namespace

ResultLines::ResultLines(Head head, const std::vector<std::string>& labels)
    : head_(head), labels_(labels.begin(), labels.end()) {}

std::string ResultLines::line(const Json& source, const SourceFrame& picture,
                              const Result& result) const {
  Json line = Json::object({{"source", source}});
  if (!picture.file.empty()) line.add("file", picture.file);
  line.add("frame", picture.index)
      .add("time", Json::rounded(picture.time, 6))
      .add("width", picture.frame.width())
      .add("height", picture.frame.height());

  const auto detection = [this](const Detection& found) {
    return scored_class(found.class_id, Json::rounded(found.score, 4))
        .add("box", box_json(found.box));
  };
  const auto ranked = [this](const ClassScore& entry) {
    return scored_class(entry.class_id, entry.score);
  };
  switch (head_) {
    case Head::classification:
      return line.add("classes", Json::array(result.classes, ranked)).line();
    case Head::embedding:
      return line.add("embedding", Json::array(result.embedding)).line();
    case Head::db:
      return line.add("lines", Json::array(result.lines, text_line_json)).line();
    case Head::ctc:
      return line.add("text", result.text.utf8)
          .add("score", Json::rounded(result.text.score, 4))
          .line();
    case Head::raw:
      return line.add("outputs", outputs_json(result.outputs)).line();
    default:
      return line.add("detections", Json::array(result.detections, detection)).line();
  }
}

Json ResultLines::scored_class(int class_id, const Json& score) const {
  const bool named = class_id >= 0 && class_id < std::ssize(labels_);
  return Json::object({{"label", named ? labels_[class_id] : Json(std::to_string(class_id))},
                       {"class", class_id},
                       {"score", score}});
}

}  // namespace framewell::cli
