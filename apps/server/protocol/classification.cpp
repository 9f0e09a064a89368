#include "server/protocol/classification.hpp"

#include <algorithm>
#include <numeric>

#include "server/http/refusal.hpp"
#include "server/protocol/elements.hpp"

namespace framewell::server::protocol {
namespace {

// A string takes many times its element's memory.
constexpr std::int64_t most_classifications = 1 << 20;

template <typename T>
void add_largest(std::span<const T> row, std::size_t count, std::span<const std::string> labels,
                 std::vector<std::string>& strings) {
  // NaN comes last, and the lower index wins a tie.
  const auto rank = [&](std::uint32_t index) {
    const auto value = number_of(row[index]);
    const bool ordered = !std::isnan(static_cast<double>(value));
    return std::tuple(ordered, ordered ? value : decltype(value){}, ~index);
  };
  std::vector<std::uint32_t> order(row.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + count, std::greater(), rank);
  for (const std::uint32_t index : std::span(order).first(count)) {
    std::string& text = strings.emplace_back(fmt::format("{}:{}", +number_of(row[index]), index));
    if (labels.size() == row.size()) text.append(1, ':').append(labels[index]);
  }
}

}  // namespace

Strings classify(const Tensor& tensor, bool by_rows, std::uint64_t count,
                 std::span<const std::string> labels) {
  const Shape& shape = tensor.shape();
  by_rows = by_rows && !shape.empty();
  const std::int64_t rows = by_rows ? shape[0] : 1;
  const std::int64_t width = count_of(std::span(shape).subspan(by_rows ? 1 : 0));
  const auto kept = static_cast<std::int64_t>(std::min<std::uint64_t>(count, width));
  if (rows * kept > most_classifications) {
    refuse(Status::too_large, "the classification would have {} strings, and the limit is {}",
           rows * kept, most_classifications);
  }
  Strings strings{by_rows ? Shape{rows, kept} : Shape{kept}};
  with_element_type(tensor.type(), [&]<typename T>(T) {
    for (auto rest = elements_in<T>(tensor); !rest.empty(); rest = rest.subspan(width)) {
      add_largest(rest.first(width), kept, labels, strings.elements);
    }
  });
  return strings;
}

}  // namespace framewell::server::protocol
