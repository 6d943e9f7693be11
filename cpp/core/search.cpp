#include "core/search.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <thread>
#include <tuple>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

using kernels::panel_width;

// Calls accept(row, column, score, worker) for every pair that scores no more than
// limit(row) or, within one set, limit(column). Limits may fall while it runs.
template <class T, class Limit, class Accept>
void for_each_candidate(const Comparison<T>& comparison, const Execution& execution, Limit limit,
                        Accept accept) {
    const bool one_set = comparison.within_one_set();
    constexpr T lowest = -std::numeric_limits<T>::infinity();
    comparison.for_each_tile(true, execution, [&](const Scores<T>& tile) {
        Buffer<T> row_limits(tile.rows);
        Buffer<std::uint32_t> masks(tile.rows);
        std::array<T, panel_width> column_limits;
        for (size_t r = 0; r < tile.rows; ++r) row_limits[r] = limit(tile.first_row + r);
        for (size_t c = 0; c < panel_width; ++c) {
            column_limits[c] = one_set && c < tile.columns ? limit(tile.first_column + c) : lowest;
        }
        real_kernels<T>().screen(tile.values, tile.rows, row_limits.data(), column_limits.data(),
                                 masks.data());
        for (size_t r = 0; r < tile.rows; ++r) {
            for (std::uint32_t mask = masks[r]; mask != 0; mask &= mask - 1) {
                const auto c = static_cast<size_t>(__builtin_ctz(mask));
                const size_t row = tile.first_row + r;
                const size_t column = tile.first_column + c;
                if (c >= tile.columns || (one_set && column <= row)) continue;
                const T floor = tile.values[r * panel_width + c];
                if (floor > std::max(limit(row), one_set ? limit(column) : lowest)) continue;
                accept(row, column, comparison.settle(floor, row, column), tile.worker);
            }
        }
    });
}

template <class T, class Accept>
void for_each_within(const Comparison<T>& comparison, double radius, const Execution& execution,
                     Accept accept) {
    require(radius >= 0, "the radius must not be negative");
    const T limit = comparison.highest_score(radius);
    for_each_candidate(
        comparison, execution, [limit](size_t) { return limit; },
        [&](size_t row, size_t column, T score, size_t worker) {
            const double distance = comparison.distance(score);
            if (distance <= radius) accept(row, column, distance, worker);
        });
}

// The best k candidates of each row so far, as heaps that any thread may add to.
template <class T>
class Shortlists {
public:
    struct Entry {
        T score;
        std::uint32_t index;
        bool operator<(const Entry& other) const {
            return score < other.score || (score == other.score && index < other.index);
        }
    };

    Shortlists(size_t rows, size_t k)
        : k_(k), entries_(rows * k, {worst, no_index}), limits_(rows), locks_(rows) {
        for (auto& limit : limits_) limit.store(worst, std::memory_order_relaxed);
    }

    [[nodiscard]] T limit(size_t row) const { return limits_[row].load(std::memory_order_relaxed); }

    void offer(size_t row, size_t index, T score) {
        if (!(score <= limit(row))) return;
        while (locks_[row].exchange(true, std::memory_order_acquire)) std::this_thread::yield();
        Entry* heap = &entries_[row * k_];
        const Entry entry{score, static_cast<std::uint32_t>(index)};
        if (entry < heap[0]) {
            size_t hole = 0;
            for (size_t child = 1; child < k_; child = 2 * hole + 1) {
                child += child + 1 < k_ && heap[child] < heap[child + 1];
                if (heap[child] < entry) break;
                heap[hole] = heap[child];
                hole = child;
            }
            heap[hole] = entry;
            limits_[row].store(heap[0].score, std::memory_order_relaxed);
        }
        locks_[row].store(false, std::memory_order_release);
    }

    const Entry* sorted(size_t row) {
        Entry* heap = &entries_[row * k_];
        std::sort(heap, heap + k_);
        require(heap[k_ - 1].index != no_index, "a distance is not a number");
        return heap;
    }

    static constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

private:
    static constexpr T worst = std::numeric_limits<T>::infinity();

    size_t k_;
    std::vector<Entry> entries_;
    std::vector<std::atomic<T>> limits_;
    std::vector<std::atomic<bool>> locks_;
};

}  // namespace

template <class T>
void all_pairs(const Comparison<T>& comparison, double* out, const Execution& execution) {
    const Plane<double> matrix{out, comparison.rows(), comparison.columns()};
    const bool one_set = comparison.within_one_set();
    // Threads that first touch the same new page wait for each other, so each takes its own.
    constexpr size_t page = 512;
    constexpr size_t chunk = 2048 * page;
    parallel_for(matrix.size() / chunk + 1, execution, [&](size_t task, size_t) {
        const size_t end = std::min((task + 1) * chunk, matrix.size());
        for (size_t at = task * chunk; at < end; at += page) out[at] = 0;
    });
    for (size_t i = 0; one_set && i < matrix.height; ++i) matrix.row(i)[i] = 0;
    comparison.for_each_tile(false, execution, [&](const Scores<T>& tile) {
        for (size_t r = 0; r < tile.rows; ++r) {
            const size_t row = tile.first_row + r;
            const size_t skipped = one_set ? row + 1 - std::min(row + 1, tile.first_column) : 0;
            // Rows lie too far apart for the processor to foresee.
            const double* ahead =
                matrix.row(std::min(row + 12, matrix.height - 1)) + tile.first_column;
            for (size_t c = 0; c < tile.columns; c += 8) __builtin_prefetch(ahead + c, 1);
            if (skipped >= tile.columns) continue;
            comparison.distances(tile.values + r * panel_width + skipped, tile.columns - skipped,
                                 matrix.row(row) + tile.first_column + skipped);
        }
        for (size_t c = 0; one_set && c < tile.columns; ++c) {
            const size_t column = tile.first_column + c;
            for (size_t r = 0; r < tile.rows && tile.first_row + r < column; ++r) {
                matrix.row(column)[tile.first_row + r] =
                    comparison.distance(tile.values[r * panel_width + c]);
            }
        }
    });
}

template <class T>
void nearest(const Comparison<T>& comparison, size_t k, std::int64_t* indices, double* distances,
             const Execution& execution) {
    const bool one_set = comparison.within_one_set();
    require(k > 0 && k <= comparison.columns() - (one_set ? 1 : 0), "k is out of range");
    require(comparison.columns() < Shortlists<T>::no_index, "there are too many sequences");
    Shortlists<T> lists(comparison.rows(), k);
    for_each_candidate(
        comparison, execution, [&](size_t row) { return lists.limit(row); },
        [&](size_t first, size_t second, T score, size_t) {
            lists.offer(first, second, score);
            if (one_set) lists.offer(second, first, score);
        });
    constexpr size_t batch = 256;
    parallel_for(comparison.rows() / batch + 1, execution, [&](size_t task, size_t) {
        const size_t end = std::min((task + 1) * batch, comparison.rows());
        for (size_t row = task * batch; row < end; ++row) {
            const auto* entries = lists.sorted(row);
            for (size_t rank = 0; rank < k; ++rank) {
                indices[row * k + rank] = entries[rank].index;
                distances[row * k + rank] = comparison.distance(entries[rank].score);
            }
        }
    });
}

template <class T>
std::vector<Match> within(const Comparison<T>& comparison, double radius,
                          const Execution& execution) {
    std::vector<std::vector<Match>> found(comparison.workers(execution));
    for_each_within(comparison, radius, execution,
                    [&](size_t row, size_t column, double distance, size_t worker) {
                        found[worker].push_back({static_cast<std::int64_t>(row),
                                                 static_cast<std::int64_t>(column), distance});
                    });
    std::vector<Match> matches = std::move(found.front());
    for (size_t worker = 1; worker < found.size(); ++worker) {
        matches.insert(matches.end(), found[worker].begin(), found[worker].end());
    }
    std::sort(matches.begin(), matches.end(), [](const Match& a, const Match& b) {
        return std::tie(a.row, a.distance, a.column) < std::tie(b.row, b.distance, b.column);
    });
    return matches;
}

template <class T>
void count_within(const Comparison<T>& comparison, double radius, const std::int64_t* weights,
                  std::int64_t* counts, const Execution& execution) {
    std::vector<std::atomic<std::int64_t>> sums(comparison.rows());
    for_each_within(comparison, radius, execution, [&](size_t row, size_t column, double, size_t) {
        sums[row] += weights[column];
        if (comparison.within_one_set()) sums[column] += weights[row];
    });
    std::copy(sums.begin(), sums.end(), counts);
}

void listed_distances(Plane<const float> rows, Plane<const float> columns,
                      Plane<const std::int64_t> indices, double* out, const Execution& execution) {
    require(rows.width == columns.width && rows.height == indices.height, "the shapes do not fit");
    parallel_for(rows.height, execution, [&](size_t row, size_t) {
        for (size_t at = row * indices.width; at < (row + 1) * indices.width; ++at) {
            const auto column = static_cast<size_t>(indices.data[at]);
            require(column < columns.height, "an index is out of range");
            out[at] = std::sqrt(double{active_kernels().f32.squared_distance(
                rows.row(row), columns.row(column), rows.width)});
        }
    });
}

template void all_pairs(const Comparison<float>&, double*, const Execution&);
template void all_pairs(const Comparison<double>&, double*, const Execution&);
template void nearest(const Comparison<float>&, size_t, std::int64_t*, double*, const Execution&);
template void nearest(const Comparison<double>&, size_t, std::int64_t*, double*, const Execution&);
template std::vector<Match> within(const Comparison<float>&, double, const Execution&);
template std::vector<Match> within(const Comparison<double>&, double, const Execution&);
template void count_within(const Comparison<float>&, double, const std::int64_t*, std::int64_t*,
                           const Execution&);
template void count_within(const Comparison<double>&, double, const std::int64_t*, std::int64_t*,
                           const Execution&);

}  // namespace imgmotif
