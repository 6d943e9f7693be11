// Rearranging and recolouring pixels.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

template <class T>
void transpose_four(const T* in, size_t in_stride, T* out, size_t out_stride) {
    using Four = typename VectorOf<T, 4 * sizeof(T)>::type;
    Four rows[4];
    for (size_t y = 0; y < 4; ++y) rows[y] = load_as<Four>(in + y * in_stride);
    const Four upper_left = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Four upper_right = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Four lower_left = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Four lower_right = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    store(out, __builtin_shufflevector(upper_left, lower_left, 0, 1, 4, 5));
    store(out + out_stride, __builtin_shufflevector(upper_left, lower_left, 2, 3, 6, 7));
    store(out + 2 * out_stride, __builtin_shufflevector(upper_right, lower_right, 0, 1, 4, 5));
    store(out + 3 * out_stride, __builtin_shufflevector(upper_right, lower_right, 2, 3, 6, 7));
}

template <class T>
void transpose(const T* in, size_t stride, size_t height, size_t width, T* out, size_t out_stride) {
    if (height < 4 || width < 4) {
        for (size_t y = 0; y < height; ++y) {
            for (size_t x = 0; x < width; ++x) out[x * out_stride + y] = in[y * stride + x];
        }
        return;
    }
    // Sixteen rows at a time fill whole cache lines; blocks at the edges overlap.
    for (size_t band = 0; band < height; band += 16) {
        for (size_t column = 0; column < width; column += 4) {
            const size_t x = min(column, width - 4);
            for (size_t row = band; row < min(band + 16, height); row += 4) {
                const size_t y = min(row, height - 4);
                transpose_four(in + y * stride + x, stride, out + x * out_stride + y, out_stride);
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
