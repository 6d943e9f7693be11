#include "core/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/dispatch.hpp"

namespace imgmotif {
namespace {

using kernels::panel_width;

constexpr size_t largest_alphabet = 256;
constexpr size_t most_tile_rows = 768;
// Table cells for each column of a tile: a few milliseconds of work.
constexpr size_t tile_cells = size_t{1} << 20;

size_t divide_up(size_t count, size_t size) { return (count + size - 1) / size; }

bool is_elastic(MeasureKind kind) {
    return kind == MeasureKind::dtw || kind == MeasureKind::lcss || kind == MeasureKind::edit;
}

template <class T>
std::pair<size_t, size_t> length_range(Sequences<T> sequences) {
    require(sequences.count > 0, "there are no sequences");
    std::pair<size_t, size_t> range{sequences.length(0), sequences.length(0)};
    for (size_t i = 1; i < sequences.count; ++i) {
        range.first = std::min(range.first, sequences.length(i));
        range.second = std::max(range.second, sequences.length(i));
    }
    require(range.first > 0, "a sequence is empty");
    return range;
}

// The size of the alphabet if all values are small whole numbers, and otherwise 0.
template <class T>
size_t alphabet_of(Sequences<T> sequences) {
    T highest = 0;
    for (const T* value = sequences[0]; value < sequences[sequences.count]; ++value) {
        const bool small = *value >= 0 && *value < largest_alphabet;
        if (!small || *value != static_cast<T>(static_cast<int>(*value))) return 0;
        highest = std::max(highest, *value);
    }
    return static_cast<size_t>(highest) + 1;
}

// Padded to whole panels.
template <class T>
std::vector<T> squared_norms(Sequences<T> sequences) {
    const std::vector<T> origin(sequences.length(0));
    std::vector<T> norms(divide_up(sequences.count, panel_width) * panel_width);
    for (size_t i = 0; i < sequences.count; ++i) {
        norms[i] = real_kernels<T>().squared_distance(sequences[i], origin.data(), origin.size());
    }
    return norms;
}

// Rounding a tolerance up would let in pairs that lie just outside it.
template <class T>
T round_down(double value) {
    const auto nearest = static_cast<T>(std::min<double>(value, std::numeric_limits<T>::max()));
    return nearest > value ? std::nextafter(nearest, T{0}) : nearest;
}

}  // namespace

template <class T>
struct Comparison<T>::Workspace {
    Buffer<T> panel;
    Buffer<T> scratch;
    Buffer<T> scores;
    std::array<size_t, panel_width> lengths{};
};

template <class T>
Comparison<T>::Comparison(Sequences<T> rows, std::optional<Sequences<T>> columns,
                          const Measure& measure)
    : kernels_(real_kernels<T>()),
      rows_(rows),
      columns_(columns.value_or(rows)),
      within_one_set_(!columns),
      kind_(measure.kind),
      epsilon_(round_down<T>(measure.epsilon)),
      window_(std::min<std::int64_t>(measure.window, std::numeric_limits<std::int32_t>::max())),
      weights_(measure.weights.begin(), measure.weights.end()) {
    const auto row_lengths = length_range(rows_);
    const auto column_lengths = length_range(columns_);
    longest_column_ = column_lengths.second;
    require(weights_.size() <= longest_column_, "there are more weights than values");
    size_t cells = longest_column_;
    if (is_elastic(kind_)) {
        if (kind_ != MeasureKind::dtw) alphabet_ = alphabet_of(rows_);
        cells = cells * row_lengths.second / (alphabet_ > 0 ? 8 : 1) + 1;
    } else {
        require(row_lengths == column_lengths && row_lengths.first == row_lengths.second,
                "this measure needs sequences of one length");
    }
    tile_rows_ = std::clamp<size_t>(tile_cells / cells, 1, most_tile_rows);
    if (kind_ == MeasureKind::euclidean) {
        row_norms_ = squared_norms(rows_);
        column_norms_ = within_one_set_ ? row_norms_ : squared_norms(columns_);
    }
}

template <class T>
size_t Comparison<T>::panels() const {
    return divide_up(columns(), panel_width);
}

template <class T>
size_t Comparison<T>::tasks() const {
    return panels() * divide_up(rows(), tile_rows_);
}

template <class T>
size_t Comparison<T>::workers(const Execution& execution) const {
    return worker_count(tasks(), execution);
}

template <class T>
bool Comparison<T>::squared() const {
    return kind_ == MeasureKind::euclidean || kind_ == MeasureKind::dtw;
}

template <class T>
double Comparison<T>::distance(T score) const {
    return squared() ? std::sqrt(static_cast<double>(score)) : score;
}

template <class T>
void Comparison<T>::distances(const T* scores, size_t count, double* out) const {
    std::copy_n(scores, count, out);
    if (squared()) std::transform(out, out + count, out, [](double s) { return std::sqrt(s); });
}

template <class T>
T Comparison<T>::highest_score(double distance) const {
    const T score = round_down<T>(squared() ? distance * distance : distance);
    return score * (1 + 4 * std::numeric_limits<T>::epsilon());
}

template <class T>
kernels::Tile<T> Comparison<T>::prepare(const Scores<T>& place, Workspace& workspace) const {
    size_t length = 0;
    for (size_t c = 0; c < place.columns; ++c) {
        workspace.lengths[c] = columns_.length(place.first_column + c);
        length = std::max(length, workspace.lengths[c]);
    }
    workspace.panel.resize(length * panel_width);
    if (place.columns == panel_width && !is_elastic(kind_)) {
        kernels_.transpose(columns_[place.first_column], length, panel_width, length,
                           workspace.panel.data(), panel_width);
    } else {
        std::fill(workspace.panel.begin(), workspace.panel.end(), T{0});
        for (size_t c = 0; c < place.columns; ++c) {
            const T* column = columns_[place.first_column + c];
            for (size_t i = 0; i < workspace.lengths[c]; ++i) {
                workspace.panel[i * panel_width + c] = column[i];
            }
        }
    }
    if (is_elastic(kind_)) {
        const size_t bit_lines = (alphabet_ + 3) * divide_up(length, 8 * sizeof(T));
        workspace.scratch.resize((kind_ == MeasureKind::dtw ? length : bit_lines) * panel_width);
    }
    return {rows_.values,
            rows_.starts + place.first_row,
            place.rows,
            workspace.panel.data(),
            workspace.lengths.data(),
            place.columns,
            length,
            epsilon_,
            window_,
            alphabet_,
            weights_.data(),
            weights_.size(),
            workspace.scratch.data(),
            workspace.scores.data(),
            checkpoint};
}

template <class T>
void Comparison<T>::score(const kernels::Tile<T>& tile, const Scores<T>& place, bool floors) const {
    switch (kind_) {
        case MeasureKind::manhattan:
            return kernels_.manhattan(tile);
        case MeasureKind::canberra:
            return kernels_.canberra(tile);
        case MeasureKind::likelihood_ratio:
            return kernels_.likelihood_ratio(tile);
        case MeasureKind::quadrant:
            return kernels_.quadrant(tile);
        case MeasureKind::dtw:
            return kernels_.squared_dtw(tile);
        case MeasureKind::lcss:
            return kernels_.lcss(tile);
        case MeasureKind::edit:
            return kernels_.edit(tile);
        case MeasureKind::euclidean:
            break;
    }
    if (floors) {
        return kernels_.squared_distance_floor(tile, &row_norms_[place.first_row],
                                               &column_norms_[place.first_column]);
    }
    for (size_t r = 0; r < place.rows; ++r) {
        for (size_t c = 0; c < place.columns; ++c) {
            tile.out[r * panel_width + c] = settle(0, place.first_row + r, place.first_column + c);
        }
    }
}

template <class T>
void Comparison<T>::for_each_tile(bool floors, const Execution& execution,
                                  const std::function<void(const Scores<T>&)>& visit) const {
    std::vector<Workspace> workspaces(workers(execution));
    for (Workspace& workspace : workspaces) workspace.scores.assign(tile_rows_ * panel_width, 0);
    // Successive tasks share their rows, which therefore stay in the cache.
    parallel_for(tasks(), execution, [&](size_t task, size_t worker) {
        const size_t first_row = task / panels() * tile_rows_;
        const size_t first_column = task % panels() * panel_width;
        const size_t end_column = std::min(first_column + panel_width, columns());
        const size_t end_row =
            std::min(first_row + tile_rows_, within_one_set_ ? end_column - 1 : rows());
        if (end_row <= first_row) return;
        Workspace& workspace = workspaces[worker];
        const Scores<T> place{workspace.scores.data(),   first_row,
                              end_row - first_row,       first_column,
                              end_column - first_column, worker};
        score(prepare(place, workspace), place, floors);
        visit(place);
    });
}

template class Comparison<float>;
template class Comparison<double>;

}  // namespace imgmotif
