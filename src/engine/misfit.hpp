#pragma once

#include <optional>

#include <framewell/error.hpp>

#include "engine/signature.hpp"
#include "graph/graph.hpp"

namespace framewell {

/// Where the model rejects these input shapes, but takes them with their open sides rounded up, an
/// error that says so. Networks that join a pyramid's levels are like that. It lowers the model
/// several times, so it is for explaining a failure.
std::optional<Error> find_misfit(const graph::Graph& graph, const Shapes& shapes);

}  // namespace framewell
