#pragma once

#include <functional>

#include "graph/program.hpp"

/// Works out expressions on the host, in double precision, to fold constants.
namespace framewell::graph {

struct HostArray {
  DataType type = DataType::float32;
  void* data = nullptr;
};

/// A buffer's bytes, by its index.
using HostMemory = std::function<HostArray(int)>;

void evaluate(const Map& map, const View& output, const HostMemory& memory);
void evaluate(const Reduce& reduce, const View& output, const HostMemory& memory);

}  // namespace framewell::graph
