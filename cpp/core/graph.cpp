#include "core/graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace imgmotif {
namespace {

constexpr std::array<size_t, 6> reaches{1, 2, 3, 4, 6, longest_reach};
constexpr double least_cohesion = 0.5;
using ByReach = std::array<double, reaches.size()>;

// How far the point's first `reach` neighbours list the same points, beyond chance.
double cohesion(const NeighbourLists& lists, size_t point, size_t reach) {
    const size_t others = lists.size() - 1;
    if (reach >= others || reach > lists.width()) return -1;
    const std::int64_t* own = lists.indices(point);
    size_t shared = 0;
    for (size_t rank = 0; rank < reach; ++rank) {
        const std::int64_t* theirs = lists.indices(lists.neighbour(point, rank));
        shared += std::count_if(theirs, theirs + reach, [&](std::int64_t other) {
            return static_cast<size_t>(other) == point ||
                   std::find(own, own + reach, other) != own + reach;
        });
    }
    const double chance = static_cast<double>(reach) / static_cast<double>(others);
    return (static_cast<double>(shared) / static_cast<double>(reach * reach) - chance) /
           (1 - chance);
}

}  // namespace

NeighbourLists::NeighbourLists(Plane<const std::int64_t> indices, Plane<const double> distances)
    : indices_(indices), distances_(distances) {
    require(indices.size() > 0 && size() < UINT32_MAX, "the neighbour lists are empty or too long");
    require(distances.height == size() && distances.width == width(), "the lists differ in shape");
    for (size_t at = 0; at < indices.size(); ++at) {
        const auto other = static_cast<size_t>(indices.data[at]);
        require(other < size() && other != at / width() && std::isfinite(distances.data[at]),
                "the neighbour lists are not valid");
    }
}

std::vector<size_t> choose_reaches(const NeighbourLists& lists, double bonus) {
    const size_t count = lists.size();
    const size_t width = lists.width();
    std::vector<ByReach> evidence(count);
    ByReach overall{};
    for (size_t point = 0; point < count; ++point) {
        for (size_t r = 0; r < reaches.size(); ++r) {
            evidence[point][r] = cohesion(lists, point, reaches[r]);
            overall[r] += evidence[point][r] / static_cast<double>(count);
        }
    }
    // One point's evidence is noisy, so it is pooled with its surroundings'.
    for (int round = 0; round < 3; ++round) {
        std::vector<ByReach> pooled(count);
        for (size_t point = 0; point < count; ++point) {
            for (size_t rank = 0; rank < width; ++rank) {
                for (size_t r = 0; r < reaches.size(); ++r) {
                    pooled[point][r] +=
                        evidence[lists.neighbour(point, rank)][r] / static_cast<double>(width);
                }
            }
        }
        evidence = std::move(pooled);
    }
    std::vector<size_t> chosen(count);
    for (size_t point = 0; point < count; ++point) {
        ByReach merit;
        for (size_t r = 0; r < reaches.size(); ++r) {
            merit[r] =
                (evidence[point][r] + 3 * overall[r]) / 4 + bonus * static_cast<double>(reaches[r]);
        }
        // Even a shapeless cloud has some cohesion at short reach, which must not shatter it.
        merit.back() = std::max(merit.back(), least_cohesion + bonus * longest_reach);
        const size_t best = std::max_element(merit.begin(), merit.end()) - merit.begin();
        chosen[point] = std::min(reaches[best], width);
    }
    return chosen;
}

std::vector<Link> link_up(const NeighbourLists& lists, const std::vector<size_t>& reach) {
    std::vector<double> scales(reach.size());
    for (size_t point = 0; point < reach.size(); ++point) {
        const double* row = lists.distances(point);
        scales[point] = std::sqrt(std::inner_product(row, row + reach[point], row, 0.0) /
                                  static_cast<double>(reach[point]));
    }
    std::vector<Link> links;
    for (size_t point = 0; point < reach.size(); ++point) {
        for (size_t rank = 0; rank < reach[point]; ++rank) {
            const size_t other = lists.neighbour(point, rank);
            const std::int64_t* theirs = lists.indices(other);
            const bool mutual =
                std::count(theirs, theirs + reach[other], static_cast<std::int64_t>(point)) > 0;
            if (mutual && other < point) continue;
            const double apart = lists.distances(point)[rank];
            const double relative = apart * apart / (scales[point] * scales[other] + 1e-300);
            links.push_back({static_cast<std::uint32_t>(point), static_cast<std::uint32_t>(other),
                             (mutual ? 1 : 0.33) * std::exp(-1.5 * relative)});
        }
    }
    return links;
}

std::vector<double> volumes_of(const std::vector<Link>& links, size_t count) {
    std::vector<double> volumes(count, own_weight);
    for (const Link& link : links) {
        volumes[link.first] += link.weight;
        volumes[link.second] += link.weight;
    }
    return volumes;
}

}  // namespace imgmotif
