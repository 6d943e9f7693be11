// Joins the points of a sparse graph into ever larger clusters.
#pragma once

#include "core/graph.hpp"

namespace imgmotif {

// The cluster numbered `absorbed` becomes part of `kept`. A cluster has the number of a member.
struct Merge {
    std::uint32_t kept;
    std::uint32_t absorbed;
    double weight;    // of all links between the two
    double affinity;  // that weight, for the clusters' volumes
};

// Merges the pair of highest affinity again and again, while that is at least `least`.
// Each pair of points is linked once at most.
std::vector<Merge> agglomerate(const std::vector<Link>& links, std::vector<double> volumes,
                               double least);

}  // namespace imgmotif
