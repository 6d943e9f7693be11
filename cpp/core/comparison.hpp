// Runs a measure over two sets of sequences, one small tile of pairs at a time.
#pragma once

#include <functional>
#include <optional>

#include "core/arrays.hpp"
#include "core/parallel.hpp"
#include "kernels/table.hpp"

namespace imgmotif {

enum class MeasureKind : std::uint8_t {
    euclidean,
    manhattan,
    canberra,
    likelihood_ratio,
    dtw,
    lcss,
    edit,
    quadrant,
};

struct Measure {
    MeasureKind kind = MeasureKind::euclidean;
    double epsilon = 0;
    std::int64_t window = -1;
    std::vector<double> weights;
};

// Scores, as [row][kernels::panel_width], for some rows and one panel of columns.
template <class T>
struct Scores {
    const T* values;
    size_t first_row;
    size_t rows;
    size_t first_column;
    size_t columns;
    size_t worker;
};

// A score is whatever is cheapest to compute and sorts as the distance does.
template <class T>
class Comparison {
public:
    // Without columns, the rows are compared with each other, and each pair only once.
    Comparison(Sequences<T> rows, std::optional<Sequences<T>> columns, const Measure& measure);

    [[nodiscard]] size_t rows() const { return rows_.count; }
    [[nodiscard]] size_t columns() const { return columns_.count; }
    [[nodiscard]] bool within_one_set() const { return within_one_set_; }
    [[nodiscard]] size_t workers(const Execution& execution) const;

    // With `floors`, a score may be too low, and counts only once it has been through settle().
    void for_each_tile(bool floors, const Execution& execution,
                       const std::function<void(const Scores<T>&)>& visit) const;

    [[nodiscard]] T settle(T floor, size_t row, size_t column) const {
        if (kind_ != MeasureKind::euclidean) return floor;
        return kernels_.squared_distance(rows_[row], columns_[column], longest_column_);
    }

    [[nodiscard]] double distance(T score) const;
    void distances(const T* scores, size_t count, double* out) const;
    // No pair within this distance scores more.
    [[nodiscard]] T highest_score(double distance) const;

private:
    struct Workspace;

    [[nodiscard]] size_t panels() const;
    [[nodiscard]] size_t tasks() const;
    [[nodiscard]] bool squared() const;
    kernels::Tile<T> prepare(const Scores<T>& place, Workspace& workspace) const;
    void score(const kernels::Tile<T>& tile, const Scores<T>& place, bool floors) const;

    const kernels::RealKernels<T>& kernels_;
    Sequences<T> rows_;
    Sequences<T> columns_;
    bool within_one_set_;
    MeasureKind kind_;
    T epsilon_;
    std::int64_t window_;
    std::vector<T> weights_;
    size_t longest_column_ = 0;
    size_t alphabet_ = 0;
    size_t tile_rows_ = 1;
    std::vector<T> row_norms_;
    std::vector<T> column_norms_;
};

}  // namespace imgmotif
