#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "server/http/refusal.hpp"
#include "server/protocol/elements.hpp"
#include "server/protocol/json_data.hpp"

namespace framewell::server::protocol {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

template <std::integral T>
bool read_element(std::string_view text, T& element) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), element);
  return error == std::errc() && end == text.end();
}

bool read_element(std::string_view text, bool& element) {
  element = text == "true";
  return element || text == "false";
}

template <std::floating_point T>
bool read_element(std::string_view text, T& element) {
  if (text == "\"NaN\"" || text == "\"Infinity\"" || text == "\"-Infinity\"") {
    text = text.substr(1, text.size() - 2);
  }
  const auto [end, error] = std::from_chars(text.begin(), text.end(), element);
  if (end != text.end()) return false;
  if (error != std::errc::result_out_of_range) return error == std::errc();
  // What is too small for the type is zero, as any other value is rounded.
  element = static_cast<T>(text.starts_with('-') ? -0.0 : 0.0);
  return std::abs(std::strtod(std::string(text).c_str(), nullptr)) < 1;
}

bool read_element(std::string_view text, Half& element) {
  double value = 0;
  if (!read_element(text, value)) return false;
  element = Half::nearest(value);
  return !std::isfinite(value) || (element.bits & Half::infinite) != Half::infinite;
}

class DataReader {
 public:
  DataReader(std::string_view array, DataType type, const Shape& shape, std::string_view subject)
      : rest_(array), type_(type), shape_(shape), subject_(subject) {}

  template <typename T>
  void read_array(std::span<T> elements, std::size_t axis) {
    if (!take('[')) refuse(Status::bad_request, "{} mixes arrays and values", subject_);
    const bool nested = next() == '[';
    if (nested && axis + 1 >= shape_.size()) {
      refuse(Status::bad_request, "{} is nested deeper than its shape {}", subject_,
             shape_text(shape_));
    }
    const std::size_t wanted = nested ? shape_[axis] : elements.size();
    const std::size_t step = nested ? count_of(std::span(shape_).subspan(axis + 1)) : 1;
    std::size_t count = 0;
    for (; !take(']'); ++count) {
      if (count > 0 && !take(',')) {
        refuse(Status::bad_request, "{} lacks a comma before {}", subject_, in_quotes(token()));
      }
      if (count == wanted) refuse_count(fmt::format("more than {}", wanted), wanted, nested);
      if (nested) {
        read_array(elements.subspan(count * step, step), axis + 1);
      } else if (const std::string_view text = token(); !read_element(text, elements[count])) {
        refuse_element(text);
      }
    }
    if (count < wanted) refuse_count(std::to_string(count), wanted, nested);
  }

 private:
  char next() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool take(char expected) {
    if (next() != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view token() {
    next();
    const auto ends = [](char c) { return c == ',' || c == ']' || is_space(c); };
    const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, ends));
    rest_.remove_prefix(text.size());
    return text;
  }

  [[noreturn]] void refuse_count(std::string_view count, std::size_t wanted, bool nested) const {
    refuse(Status::bad_request, "{} has an array of {} {}, where the shape {} needs {}", subject_,
           count, nested ? "arrays" : "values", shape_text(shape_), wanted);
  }

  [[noreturn]] void refuse_element(std::string_view text) const {
    if (text.empty()) refuse(Status::bad_request, "{} lacks a value beside a comma", subject_);
    if (text.starts_with('[')) refuse(Status::bad_request, "{} mixes arrays and values", subject_);
    refuse(Status::bad_request, "{} holds {}, which {} cannot hold", subject_, in_quotes(text),
           datatype_of(type_));
  }

  std::string_view rest_;
  DataType type_;
  const Shape& shape_;
  std::string_view subject_;
};

}  // namespace

Tensor read_json_data(std::string_view array, DataType type, const Shape& shape,
                      std::string_view subject) {
  // Before a few bytes can claim gigabytes. Each value takes a digit and a comma.
  if (count_of(shape) > std::ssize(array) / 2) {
    refuse(Status::bad_request, "{} has too few values: the shape {} needs {}", subject,
           shape_text(shape), count_of(shape));
  }
  DataReader reader(array, type, shape, subject);
  return with_element_type(type, [&]<typename T>(T) {
    return filled_tensor<T>(type, shape, [&](std::span<T> to) { reader.read_array(to, 0); });
  });
}

}  // namespace framewell::server::protocol
