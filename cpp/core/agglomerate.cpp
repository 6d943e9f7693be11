#include "core/agglomerate.hpp"

#include <cmath>
#include <queue>
#include <tuple>
#include <unordered_map>

#include "core/parallel.hpp"

namespace imgmotif {
namespace {

// Between the share of a small cluster's links (a power of 1/2), which lets large ones grow
// unchecked, and the mean over all pairs (1), which stops them at the size of a neighbourhood.
double affinity(double weight, double first_volume, double second_volume) {
    const double root = std::sqrt(first_volume * second_volume);
    return weight / (root * std::sqrt(root));
}

}  // namespace

std::vector<Merge> agglomerate(const std::vector<Link>& links, std::vector<double> volumes,
                               double least) {
    std::vector<std::unordered_map<std::uint32_t, double>> neighbours(volumes.size());
    // Growing only lowers a cluster's affinities, so an old entry is at worst too high, and is
    // corrected when it reaches the top. Links that gain weight are entered afresh.
    std::priority_queue<std::tuple<double, std::uint32_t, std::uint32_t>> queue;
    const auto enter = [&](std::uint32_t a, std::uint32_t b, double weight) {
        const double value = affinity(weight, volumes[a], volumes[b]);
        if (value >= least) queue.emplace(value, a, b);
    };
    for (const Link& link : links) {
        neighbours[link.first][link.second] = neighbours[link.second][link.first] = link.weight;
        enter(link.first, link.second, link.weight);
    }
    std::vector<Merge> merges;
    while (!queue.empty()) {
        auto [value, kept, absorbed] = queue.top();
        queue.pop();
        const auto found = neighbours[kept].find(absorbed);
        if (found == neighbours[kept].end()) continue;
        const double weight = found->second;
        if (affinity(weight, volumes[kept], volumes[absorbed]) < value) {
            enter(kept, absorbed, weight);
            continue;
        }
        if (merges.size() % 4096 == 0) checkpoint();
        if (neighbours[kept].size() < neighbours[absorbed].size()) std::swap(kept, absorbed);
        merges.push_back({kept, absorbed, weight, value});
        volumes[kept] += volumes[absorbed];
        neighbours[kept].erase(absorbed);
        for (const auto& [other, extra] : std::exchange(neighbours[absorbed], {})) {
            if (other == kept) continue;
            neighbours[other].erase(absorbed);
            enter(kept, other, neighbours[other][kept] = neighbours[kept][other] += extra);
        }
    }
    return merges;
}

}  // namespace imgmotif
