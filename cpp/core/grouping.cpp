#include "core/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/agglomerate.hpp"

namespace imgmotif {
namespace {

struct Mean {
    void add(double term) {
        sum += term;
        ++count;
    }
    [[nodiscard]] double value() const { return sum / count; }

    double sum = 0;
    double count = 0;
};

// Follows the merges upward, keeping for each cluster the best motifs found inside it so far.
class Selection {
public:
    Selection(const NeighbourLists& lists, Plane<const double> unlikeness,
              const GroupingRules& rules, const std::vector<size_t>& reach,
              const std::vector<double>& volumes)
        : lists_(lists),
          unlikeness_(unlikeness),
          rules_(rules),
          clusters_(reach.size()),
          next_(reach.size()) {
        for (size_t point = 0; point < reach.size(); ++point) {
            Cluster& cluster = clusters_[point];
            cluster.first = cluster.last = point;
            cluster.volume = volumes[point];
            const double* row = unlikeness.row(point);
            const size_t nearest = std::min<size_t>(reach[point], 6);
            cluster.unlikeness =
                std::accumulate(row, row + nearest, 0.0) / static_cast<double>(nearest);
        }
    }

    void merge(const Merge& step) {
        Cluster* large = &clusters_[step.kept];
        Cluster* small = &clusters_[step.absorbed];
        if (large->size < small->size) std::swap(large, small);
        const double affinity = std::min({step.affinity, large->born, small->born});
        age(*large, affinity);
        age(*small, affinity);
        // A few stragglers leave a cluster what it was; a peer makes a new one of the two.
        if (static_cast<double>(small->size) >= 0.15 * static_cast<double>(large->size))
            large->lifetime = 0;
        large->merit += small->merit;
        large->clarity += small->clarity;
        large->motifs.insert(large->motifs.end(), small->motifs.begin(), small->motifs.end());
        next_[large->last] = small->first;
        large->last = small->last;
        large->size += small->size;
        large->volume += small->volume;
        large->inner += small->inner + 2 * step.weight;
        large->unlikeness += small->unlikeness;
        large->born = affinity;
        if (large != &clusters_[step.kept]) std::swap(*large, *small);
        clusters_[step.absorbed] = {};
        clusters_[step.absorbed].size = 0;
    }

    std::vector<std::int64_t> labels() {
        std::vector<std::int64_t> labels(clusters_.size(), -1);
        for (Cluster& cluster : clusters_) {
            age(cluster, rules_.least_affinity);
            for (const auto& [first, size] : cluster.motifs) {
                const std::vector<size_t> points = members(first, size);
                for (const size_t point : points) labels[point] = static_cast<std::int64_t>(first);
                prune(points, labels);
            }
        }
        return labels;
    }

private:
    // Members are chained through next_. Chains only grow at the end, so (first, size) stays true.
    struct Cluster {
        size_t first = 0;
        size_t last = 0;
        size_t size = 1;
        double volume = 0;
        double inner = own_weight;
        double unlikeness = 0;  // summed over members
        double born = 1e9;      // the affinity at which it last changed
        double lifetime = 0;    // summed over members
        double merit = 0;       // the summed lifetimes of `motifs`
        double clarity = 0;     // their gaps, summed over members; only for small ones
        std::vector<std::pair<size_t, size_t>> motifs;
    };

    [[nodiscard]] std::vector<size_t> members(size_t first, size_t size) const {
        std::vector<size_t> points{first};
        while (points.size() < size) points.push_back(next_[points.back()]);
        return points;
    }

    // Drops the strays that a motif picked up only because nothing else was nearer to them.
    void prune(const std::vector<size_t>& points, std::vector<std::int64_t>& labels) const {
        std::vector<double> nearest;
        for (const size_t point : points) {
            double least = INFINITY;
            for (size_t rank = 0; rank < lists_.width(); ++rank) {
                const bool fellow = labels[lists_.neighbour(point, rank)] == labels[point];
                if (fellow) least = std::min(least, unlikeness_.row(point)[rank]);
            }
            nearest.push_back(least);
        }
        std::vector<double> sorted = nearest;
        std::sort(sorted.begin(), sorted.end());
        const double limit = std::max(0.9 * rules_.most_unlikeness, 2 * sorted[sorted.size() / 4]);
        for (size_t i = 0; i < points.size(); ++i) {
            if (nearest[i] > limit) labels[points[i]] = -1;
        }
    }

    void age(Cluster& cluster, double affinity) const {
        if (cluster.size < 2) return;
        cluster.lifetime += static_cast<double>(cluster.size) *
                            (1 / std::sqrt(affinity) - 1 / std::sqrt(cluster.born));
        cluster.born = affinity;
        if (cluster.lifetime < cluster.merit) return;
        if (cluster.size <= lists_.width()) {
            const double clarity = clarity_of(cluster);
            if (clarity <= 0 || clarity < cluster.clarity) return;
            cluster.clarity = clarity;
        } else if (!holds_together(cluster)) {
            return;
        }
        cluster.merit = cluster.lifetime;
        cluster.motifs.assign(1, {cluster.first, cluster.size});
    }

    // With little else to stand out from, only likeness itself can make a motif.
    [[nodiscard]] double unlikeness_limit(const Cluster& cluster) const {
        const size_t size = cluster.size;
        if (is_nearly_all(size)) {
            const bool hides_motifs =
                !cluster.motifs.empty() && 2 * cluster.motifs.front().second <= size;
            return rules_.whole_unlikeness * (hides_motifs ? 0.6 : 1);
        }
        return 2 * size > clusters_.size() && size > 2 ? rules_.majority_unlikeness
                                                       : rules_.most_unlikeness;
    }

    [[nodiscard]] bool is_nearly_all(size_t size) const { return 10 * size > 9 * clusters_.size(); }

    [[nodiscard]] bool holds_together(const Cluster& cluster) const {
        // Any large part of a graph keeps most of its links inside, just by being large.
        const double rest =
            1 - static_cast<double>(cluster.size) / static_cast<double>(clusters_.size());
        const double leak = (1 - cluster.inner / cluster.volume) /
                            (is_nearly_all(cluster.size) ? 1 : std::pow(rest, 4));
        const double unlikeness = cluster.unlikeness / static_cast<double>(cluster.size);
        return unlikeness <= unlikeness_limit(cluster) &&
               leak <= rules_.most_leak - 0.3 * unlikeness;
    }

    // A small cluster needs a gap between its members and their nearest outsiders; 0 if it has
    // none.
    [[nodiscard]] double clarity_of(const Cluster& cluster) const {
        const std::vector<size_t> points = members(cluster.first, cluster.size);
        const auto size = static_cast<double>(points.size());
        double unlikeness = 0;
        double gap = 0;
        for (const size_t point : points) {
            Mean inside;
            Mean outside;
            Mean plain;
            for (size_t rank = 0; rank < lists_.width(); ++rank) {
                if (std::count(points.begin(), points.end(), lists_.neighbour(point, rank)) > 0) {
                    inside.add(lists_.distances(point)[rank]);
                    plain.add(unlikeness_.row(point)[rank]);
                } else if (outside.count < std::min(size, 4.0)) {
                    outside.add(lists_.distances(point)[rank]);
                }
            }
            if (inside.count == 0) return 0;
            unlikeness += plain.value() / size;
            gap += (outside.sum > 0 ? 1 - inside.value() / outside.value() : 1) / size;
        }
        const double needed =
            (rules_.least_gap + rules_.gap_growth * unlikeness) / std::pow(size - 1, 0.35);
        return unlikeness <= unlikeness_limit(cluster) && gap >= needed ? gap * size : 0;
    }

    const NeighbourLists& lists_;
    Plane<const double> unlikeness_;
    const GroupingRules& rules_;
    std::vector<Cluster> clusters_;
    std::vector<size_t> next_;
};

}  // namespace

std::vector<std::int64_t> find_groups(const NeighbourLists& lists, Plane<const double> unlikeness,
                                      const GroupingRules& rules, const Execution& execution) {
    const size_t count = lists.size();
    require(unlikeness.height == count && unlikeness.width == lists.width(),
            "the lists differ in shape");
    require(rules.least_affinity > 0, "the least affinity must be positive");
    std::vector<std::int64_t> labels;
    parallel_for(1, execution, [&](size_t, size_t) {
        const std::vector<size_t> reach = choose_reaches(lists, rules.reach_bonus);
        const std::vector<Link> links = link_up(lists, reach);
        const std::vector<double> volumes = volumes_of(links, count);
        // Points with few links count as larger, so that one affinity suits every reach.
        std::vector<double> padded = volumes;
        for (size_t point = 0; point < count; ++point) {
            padded[point] *= std::pow(
                static_cast<double>(longest_reach) / static_cast<double>(reach[point]), 1.2);
        }
        Selection selection(lists, unlikeness, rules, reach, volumes);
        for (const Merge& merge : agglomerate(links, padded, rules.least_affinity))
            selection.merge(merge);
        labels = selection.labels();
    });
    return labels;
}

}  // namespace imgmotif
