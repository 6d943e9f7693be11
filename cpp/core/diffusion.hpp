// Spreads likeness from a query along a collection's neighbour graph.
#pragma once

#include "core/graph.hpp"
#include "core/parallel.hpp"

namespace imgmotif {

// For each row of `candidates`, how much of the seeds reaches each of them, moving among the
// candidates alone. Seeds are given for the first few. A point may be a candidate twice.
void diffuse(const NeighbourLists& lists, Plane<const std::int64_t> candidates,
             Plane<const double> seeds, double* out, const Execution& execution);

}  // namespace imgmotif
