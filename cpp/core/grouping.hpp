// Finds motifs in a neighbour graph, with no radius and no number of groups to choose.
#pragma once

#include "core/graph.hpp"
#include "core/parallel.hpp"

namespace imgmotif {

// The values are fitted, and are explained where they are kept: grouping/rules.py.
struct GroupingRules {
    double least_affinity;
    double reach_bonus;
    double most_unlikeness;
    double majority_unlikeness;
    double whole_unlikeness;
    double most_leak;
    double least_gap;
    double gap_growth;
};

// For each point, the number of a member that stands for its motif, or -1 if it is in none.
// `unlikeness` is the listed pairs' plain distance, as a share of that between unrelated images.
std::vector<std::int64_t> find_groups(const NeighbourLists& lists, Plane<const double> unlikeness,
                                      const GroupingRules& rules, const Execution& execution);

}  // namespace imgmotif
