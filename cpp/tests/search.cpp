#include "core/search.hpp"

#include <algorithm>
#include <cmath>

#include "tests/support.hpp"

namespace imgmotif::tests {
namespace {

// One dynamic program gives all three elastic measures, by its border and its step.
template <class T>
double by_table(const T* a, size_t n, const T* b, size_t m, MeasureKind kind) {
    std::vector<std::vector<double>> table(n + 1, std::vector<double>(m + 1));
    for (size_t i = 0; i <= n; ++i) {
        for (size_t j = i == 0 ? 1 : 0; j <= m; ++j) {
            double& cell = table[i][j];
            if (i == 0 || j == 0) {
                if (kind == MeasureKind::dtw) cell = INFINITY;
                if (kind == MeasureKind::edit) cell = static_cast<double>(i + j);
                continue;
            }
            const double gap = a[i - 1] - b[j - 1];
            const double diagonal = table[i - 1][j - 1];
            const auto [less, more] = std::minmax(table[i - 1][j], table[i][j - 1]);
            if (kind == MeasureKind::dtw) cell = gap * gap + std::min(diagonal, less);
            if (kind == MeasureKind::edit) cell = std::min(diagonal + (gap == 0 ? 0 : 1), less + 1);
            if (kind == MeasureKind::lcss) cell = gap == 0 ? diagonal + 1 : more;
        }
    }
    if (kind == MeasureKind::lcss) return 1 - table[n][m] / static_cast<double>(std::min(n, m));
    return kind == MeasureKind::dtw ? std::sqrt(table[n][m]) : table[n][m];
}

template <class T>
std::vector<double> matrix_of(Sequences<T> set, MeasureKind kind) {
    return at_every_level([&] {
        std::vector<double> out(set.count * set.count);
        all_pairs(Comparison<T>(set, set, {kind, 0, -1, {}}), out.data(), {2, {}});
        return out;
    });
}

}  // namespace

TEST_CASE_TEMPLATE("elastic measures equal their tables", T, float, double) {
    std::vector<std::int64_t> starts{0};
    for (std::int64_t length = 1; length < 70; length += 2)
        starts.push_back(starts.back() + length);
    for (const T offset : {T{0}, T{0.5}}) {  // with an alphabet, and without
        auto values = random_values<T>(starts.back(), 1, 3);
        for (T& value : values) value += offset;
        const Sequences<T> set{values.data(), starts.data(), starts.size() - 1};
        for (const MeasureKind kind : {MeasureKind::dtw, MeasureKind::lcss, MeasureKind::edit}) {
            const auto matrix = matrix_of(set, kind);
            for (size_t pair = 0; pair < matrix.size(); pair += 3) {
                const size_t i = pair / set.count;
                const size_t j = pair % set.count;
                CHECK(matrix[pair] == doctest::Approx(by_table(set[i], set.length(i), set[j],
                                                               set.length(j), kind)));
            }
        }
    }
}

TEST_CASE_TEMPLATE("searches agree with the full matrix", T, float, double) {
    constexpr size_t count = 75;
    constexpr size_t k = 4;
    auto values = random_values<T>(count * 19, 2, 5);
    for (T& value : values) value += 1;
    std::vector<std::int64_t> starts(count + 1);
    for (size_t i = 0; i <= count; ++i) starts[i] = static_cast<std::int64_t>(i * 19);
    const Sequences<T> set{values.data(), starts.data(), count};
    for (const MeasureKind kind : {MeasureKind::euclidean, MeasureKind::manhattan,
                                   MeasureKind::canberra, MeasureKind::likelihood_ratio}) {
        auto matrix = matrix_of(set, kind);
        const double radius = matrix[1];
        const auto close = std::count_if(matrix.begin(), matrix.end(),
                                         [&](double distance) { return distance <= radius; });
        const auto distances = at_every_level([&] {
            const Comparison<T> comparison(set, std::nullopt, {kind, 0, -1, {}});
            CHECK(2 * within(comparison, radius, {2, {}}).size() + count == close);
            std::vector<std::int64_t> indices(count * k);
            std::vector<double> out(count * k);
            nearest(comparison, k, indices.data(), out.data(), {2, {}});
            return out;
        });
        for (size_t i = 0; i < count; ++i) {
            double* row = &matrix[i * count];
            std::sort(row, row + count);
            CHECK(std::equal(row + 1, row + 1 + k, &distances[i * k]));
        }
    }
}

}  // namespace imgmotif::tests
