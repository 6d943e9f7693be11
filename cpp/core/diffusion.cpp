#include "core/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace imgmotif {
namespace {

// Each step reaches one link further, and no motif is more links across than this.
constexpr int steps = 12;

// The share of what a point holds that it passes on.
constexpr double persistence = 0.97;

// Each link at one of its ends, scaled so that diffusion converges.
using Adjacency = std::vector<std::vector<std::pair<std::uint32_t, double>>>;

Adjacency adjacency_of(const NeighbourLists& lists) {
    const std::vector<Link> links = link_up(lists, choose_reaches(lists, 0.025));
    const std::vector<double> volumes = volumes_of(links, lists.size());
    Adjacency adjacency(lists.size());
    for (const auto& [first, second, weight] : links) {
        adjacency[first].emplace_back(
            second, persistence * weight / std::sqrt(volumes[first] * volumes[second]));
    }
    return adjacency;
}

class Subgraph {
public:
    explicit Subgraph(const Adjacency& graph) : graph_(graph), places_(graph.size(), -1) {}

    // `scores` holds the seeds, and is left holding the result.
    void diffuse(const std::int64_t* points, size_t count, double* scores) {
        for (size_t i = count; i-- > 0;) places_[points[i]] = static_cast<std::int32_t>(i);
        links_.clear();
        for (size_t i = 0; i < count; ++i) {
            const std::int32_t own = places_[points[i]];
            if (static_cast<size_t>(own) != i) {
                scores[i] = 0;
                continue;
            }
            for (const auto& [other, weight] : graph_[points[i]]) {
                if (places_[other] >= 0) links_.push_back({own, places_[other], weight});
            }
        }
        solve(scores, count);
        for (size_t i = 0; i < count; ++i) scores[i] = scores[places_[points[i]]];
        for (size_t i = 0; i < count; ++i) places_[points[i]] = -1;
    }

private:
    // Conjugate gradients on (I - links) x = seeds.
    void solve(double* x, size_t count) const {
        std::vector<double> residual(x, x + count);
        std::vector<double> direction = residual;
        std::vector<double> image;
        std::fill_n(x, count, 0.0);
        double size = dot(residual, residual);
        for (int step = 0; step < steps && size > 1e-24; ++step) {
            image = direction;
            for (const LocalLink& link : links_) {
                image[link.first] -= link.weight * direction[link.second];
                image[link.second] -= link.weight * direction[link.first];
            }
            const double length = size / dot(direction, image);
            for (size_t i = 0; i < count; ++i) {
                x[i] += length * direction[i];
                residual[i] -= length * image[i];
            }
            const double before = std::exchange(size, dot(residual, residual));
            const double kept = size / before;
            for (size_t i = 0; i < count; ++i) direction[i] = residual[i] + kept * direction[i];
        }
    }

    struct LocalLink {
        std::int32_t first;
        std::int32_t second;
        double weight;
    };

    static double dot(const std::vector<double>& a, const std::vector<double>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    }

    const Adjacency& graph_;
    std::vector<std::int32_t> places_;
    std::vector<LocalLink> links_;
};

}  // namespace

void diffuse(const NeighbourLists& lists, Plane<const std::int64_t> candidates,
             Plane<const double> seeds, double* out, const Execution& execution) {
    const auto known = [&](std::int64_t point) {
        return static_cast<size_t>(point) < lists.size();
    };
    require(std::all_of(candidates.begin(), candidates.end(), known),
            "a point is not in the graph");
    require(seeds.height == candidates.height && seeds.width <= candidates.width,
            "the seeds do not fit the candidates");
    const Adjacency graph = adjacency_of(lists);
    std::vector<Subgraph> subgraphs(worker_count(candidates.height, execution), Subgraph(graph));
    parallel_for(candidates.height, execution, [&](size_t query, size_t worker) {
        double* scores = out + query * candidates.width;
        std::fill(std::copy_n(seeds.row(query), seeds.width, scores), scores + candidates.width,
                  0.0);
        subgraphs[worker].diffuse(candidates.row(query), candidates.width, scores);
    });
}

}  // namespace imgmotif
