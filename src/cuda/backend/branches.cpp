#include "cuda/backend/branches.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "cuda/runtime/check.hpp"

namespace framewell::cuda {
namespace {

using Nodes = std::vector<cudaGraphNode_t>;

/// What the stream's next launch would follow; nothing unless it is capturing.
std::optional<Nodes> frontier(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* nodes = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, &edges, &count),
        "capturing a graph");
  if (status == cudaStreamCaptureStatusNone) return std::nullopt;
  return status == cudaStreamCaptureStatusActive ? Nodes(nodes, nodes + count) : Nodes();
}

void set_frontier(cudaStream_t stream, Nodes nodes) {
  // A step that launched nothing has passed on nodes that another may name too.
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  check(cudaStreamUpdateCaptureDependencies(stream, nodes.data(), nullptr, nodes.size(),
                                            cudaStreamSetCaptureDependencies),
        "capturing a graph");
}

}  // namespace

void enqueue_branches(cudaStream_t stream, std::span<const graph::Turn> turns,
                      const std::function<void(std::size_t)>& enqueue) {
  const std::optional<Nodes> start = frontier(stream);
  if (!start || turns.empty()) {
    for (std::size_t step = 0; step < turns.size(); ++step) enqueue(step);
    return;
  }

  std::vector<Nodes> ends;
  std::vector<bool> awaited(turns.size(), false);
  for (const graph::Turn& turn : turns) {
    Nodes before = turn.after.empty() ? *start : Nodes();
    for (const int step : turn.after) {
      before.insert(before.end(), ends[step].begin(), ends[step].end());
      awaited[step] = true;
    }
    set_frontier(stream, std::move(before));
    enqueue(ends.size());
    ends.push_back(frontier(stream).value_or(Nodes()));
  }
  Nodes leaves;
  for (std::size_t step = 0; step < turns.size(); ++step) {
    if (!awaited[step]) leaves.insert(leaves.end(), ends[step].begin(), ends[step].end());
  }
  set_frontier(stream, std::move(leaves));
}

}  // namespace framewell::cuda
