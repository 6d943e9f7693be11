// A floor under the squared distance, at the speed of a matrix product.
// This file alone is compiled with fused multiply-adds.
#include "kernels/fold.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

template <class T>
void squared_distance_floor(const Tile<T>& tile, const T* row_norms, const T* column_norms) {
    constexpr size_t rows_in_registers = vector_bytes == 64 ? 8 : 6;
    fold<rows_in_registers>(tile, tile.length,
                            [](Vec<T> sum, Vec<T> a, Vec<T> b, size_t) { return sum + a * b; });

    // Covers the worst rounding of the product, the norms and the exact sum together.
    const auto steps = static_cast<T>(2 * tile.length + 16);
    const T shrink = 1 - steps * Layout<T>::precision;
    const T underflow = steps * Layout<T>::smallest;
    for (size_t row = 0; row < tile.row_count; ++row) {
        for (size_t column = 0; column < panel_width; column += lanes<T>) {
            T* out = tile.out + row * panel_width + column;
            const Vec<T> norms = load(column_norms + column) + row_norms[row];
            // Adding norms * 0 turns an overflow into NaN, which rules nothing out.
            store(out, norms * shrink - 2 * load(out) - underflow + norms * 0);
        }
    }
}

}  // namespace

void add_distance_floors(Table& table) {
    table.f32.squared_distance_floor = squared_distance_floor<float>;
    table.f64.squared_distance_floor = squared_distance_floor<double>;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
