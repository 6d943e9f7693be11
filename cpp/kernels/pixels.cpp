// Rearranging and recolouring pixels.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

// The side of a block: wider ones are slow where a shuffle cannot cross a whole vector.
constexpr size_t side = vector_bytes == 64 ? 8 : 4;

// Interleaves the halves of a and b that start at From.
template <size_t From, class V>
V zip(V a, V b) {
    if constexpr (sizeof(V) / sizeof(a[0]) == 4) {
        return __builtin_shufflevector(a, b, From, From + 4, From + 1, From + 5);
    } else {
        return __builtin_shufflevector(a, b, From, From + 8, From + 1, From + 9, From + 2,
                                       From + 10, From + 3, From + 11);
    }
}

template <class T>
void transpose_block(const T* in, size_t in_stride, T* out, size_t out_stride) {
    using Row = typename VectorOf<T, side * sizeof(T)>::type;
    Row rows[side];
    unrolled<side>([&](size_t y) { rows[y] = load_as<Row>(in + y * in_stride); });
    // Each round moves one bit of a value's column into its row.
    unrolled<side == 8 ? 3 : 2>([&](size_t) {
        Row zipped[side];
        unrolled<side / 2>([&](size_t y) {
            zipped[2 * y] = zip<0>(rows[y], rows[y + side / 2]);
            zipped[2 * y + 1] = zip<side / 2>(rows[y], rows[y + side / 2]);
        });
        unrolled<side>([&](size_t y) { rows[y] = zipped[y]; });
    });
    unrolled<side>([&](size_t y) { store(out + y * out_stride, rows[y]); });
}

template <class T>
[[gnu::flatten]] void transpose(const T* in, size_t stride, size_t height, size_t width, T* out,
                                size_t out_stride) {
    if (height < side || width < side) {
        for (size_t y = 0; y < height; ++y) {
            for (size_t x = 0; x < width; ++x) out[x * out_stride + y] = in[y * stride + x];
        }
        return;
    }
    // Sixteen rows at a time fill whole cache lines; blocks at the edges overlap.
    for (size_t band = 0; band < height; band += 16) {
        for (size_t column = 0; column < width; column += side) {
            const size_t x = min(column, width - side);
            for (size_t row = band; row < min(band + 16, height); row += side) {
                const size_t y = min(row, height - side);
                transpose_block(in + y * stride + x, stride, out + x * out_stride + y, out_stride);
            }
        }
    }
}

// Written about green, so that a grey pixel keeps its exact value.
void luma(const float* __restrict rgb, size_t n, float* __restrict out) {
    for (size_t i = 0; i < n; ++i) {
        const float green = rgb[3 * i + 1];
        out[i] = green + 0.299F * (rgb[3 * i] - green) + 0.114F * (rgb[3 * i + 2] - green);
    }
}

}  // namespace

void add_pixels(Table& table) {
    table.f32.transpose = transpose<float>;
    table.f64.transpose = transpose<double>;
    table.luma = luma;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
