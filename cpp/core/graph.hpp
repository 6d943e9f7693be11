// The graph of a collection, which both ranking and grouping work on.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

constexpr size_t longest_reach = 10;

// Each point's nearest others, best first, as [point][rank].
class NeighbourLists {
public:
    NeighbourLists(Plane<const std::int64_t> indices, Plane<const double> distances);

    [[nodiscard]] size_t size() const { return indices_.height; }
    [[nodiscard]] size_t width() const { return indices_.width; }
    [[nodiscard]] const std::int64_t* indices(size_t point) const { return indices_.row(point); }
    [[nodiscard]] const double* distances(size_t point) const { return distances_.row(point); }
    [[nodiscard]] size_t neighbour(size_t point, size_t rank) const {
        return static_cast<size_t>(indices(point)[rank]);
    }

private:
    Plane<const std::int64_t> indices_;
    Plane<const double> distances_;
};

struct Link {
    std::uint32_t first;
    std::uint32_t second;
    double weight;
};

// How many neighbours each point should link to: about its motif's size, less one.
// `bonus` favours a longer reach where the evidence is close.
std::vector<size_t> choose_reaches(const NeighbourLists& lists, double bonus);

// Each pair once. Weights fall with distance on the pair's own scale, and are low if one-sided.
std::vector<Link> link_up(const NeighbourLists& lists, const std::vector<size_t>& reach);

// Each point links to itself, so that one whose links are all faint is not well tied to them.
constexpr double own_weight = 0.02;

// Each point's total weight.
std::vector<double> volumes_of(const std::vector<Link>& links, size_t count);

}  // namespace imgmotif
