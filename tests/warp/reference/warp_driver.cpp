// Serves a Warper on standard input and output, so that hundreds of cases share one process.
// warp_driver.py holds the other side.

#include <iostream>

#include <framewell/runtime.hpp>
#include <framewell/warp.hpp>

namespace framewell::test {
namespace {

template <typename Value>
Value next() {
  Value value{};
  if (!(std::cin >> value)) throw std::runtime_error("a request is malformed");
  return value;
}

template <typename Enum>
Enum next_choice() {
  return static_cast<Enum>(next<int>());
}

template <typename Value>
std::vector<Value> next_list() {
  std::vector<Value> values(next<std::size_t>());
  for (Value& value : values) value = next<Value>();
  return values;
}

Tensor next_array() {
  const auto type = next_choice<DataType>();
  return Tensor::make(type, next_list<std::int64_t>(), [](std::span<std::byte> bytes) {
    std::cin.ignore();
    std::cin.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  });
}

TransformStep next_step() {
  const auto kind = next<std::string>();
  if (kind == "matrix") return steps::Matrix{next_list<double>()};
  if (kind == "rotate") return steps::Rotate{next_list<double>()};
  if (kind == "translate") return steps::Translate{next_list<double>()};
  if (kind == "resize") return steps::Resize{next_list<std::int64_t>()};
  if (kind == "patch") return steps::Patch{next_list<std::int64_t>(), next_list<std::int64_t>()};
  if (kind == "elastic") {
    return steps::Elastic{next<double>(), next<double>(), next<std::uint64_t>(), next<double>(),
                          next_choice<BorderMode>()};
  }
  if (kind != "displace") throw std::runtime_error("there is no step " + kind);
  const Tensor field = next_array();
  return steps::Displace{field.view(), field.owner()};
}

Transform next_transform() {
  Transform transform{.spacing = next_list<double>()};
  for (int left = next<int>(); left > 0; --left) transform.steps.push_back(next_step());
  return transform;
}

Tensor answer(const std::string& request, const Warper& warper) {
  if (request == "noise") {
    const auto seed = next<std::uint64_t>();
    return elastic_noise(seed, next_list<std::int64_t>());
  }
  const Transform transform = next_transform();
  const auto type = next_choice<DataType>();
  const Shape shape = next_list<std::int64_t>();
  return Tensor::make(type, shape, [&](std::span<std::byte> bytes) {
    const OutputTensor output{type, shape, bytes.data()};
    if (request == "coordinates") {
      warper.coordinates(transform, next_list<std::int64_t>(), output);
    } else {
      const WarpOptions options{next_choice<Interpolation>(), next_choice<BorderMode>(),
                                next<double>(), next_choice<ChannelAxis>()};
      warper.warp(transform, next_array().view(), output, options);
    }
  });
}

void serve(const char* device) {
  const Warper warper{Runtime({.devices = device})};
  std::cout << "ready" << '\n' << std::flush;
  for (std::string request; std::cin >> request;) {
    try {
      const Tensor result = answer(request, warper);
      const std::span<const std::byte> bytes = result.bytes();
      std::cout << bytes.size() << '\n';
      std::cout.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush();
    } catch (const Error& error) {
      std::cout << "error: " << error.what() << '\n' << std::flush;
    }
  }
}

}  // namespace
}  // namespace framewell::test

int main(int argc, char** argv) {
  try {
    framewell::test::serve(argc > 1 ? argv[1] : "cpu");
    return 0;
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
