// The loop shared by measures that add up one term for each position.
#pragma once

#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {

template <size_t Rows, class T, class Step>
static inline void fold_block(const Tile<T>& tile, size_t length, size_t row, size_t column,
                              Step step) {
    const T* values[Rows];
    Vec<T> lefts[Rows];
    Vec<T> rights[Rows];
    unrolled<Rows>([&](size_t r) {
        values[r] = tile.rows + tile.row_starts[row + r];
        lefts[r] = rights[r] = Vec<T>{};
    });
    for (size_t i = 0; i < length; ++i) {
        const T* line = tile.panel + i * panel_width + column;
        const Vec<T> left = load(line);
        const Vec<T> right = load(line + lanes<T>);
        unrolled<Rows>([&](size_t r) {
            const Vec<T> value = splat(values[r][i]);
            lefts[r] = step(lefts[r], value, left, i);
            rights[r] = step(rights[r], value, right, i);
        });
    }
    T* const out = tile.out + row * panel_width + column;
    unrolled<Rows>([&](size_t r) {
        store(out + r * panel_width, lefts[r]);
        store(out + r * panel_width + lanes<T>, rights[r]);
    });
}

// For each pair, runs sum = step(sum, row[i], column[i], i) over i < length, `Rows` rows at a time.
template <size_t Rows, class T, class Step>
[[gnu::flatten]] static inline void fold(const Tile<T>& tile, size_t length, Step step) {
    for (size_t row = 0; row < tile.row_count;) {
        const bool whole = row + Rows <= tile.row_count;
        for (size_t column = 0; column < tile.column_count; column += 2 * lanes<T>) {
            if (whole) {
                fold_block<Rows>(tile, length, row, column, step);
            } else {
                fold_block<1>(tile, length, row, column, step);
            }
        }
        row += whole ? Rows : 1;
    }
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
