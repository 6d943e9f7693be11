#include "core/small_matrices.hpp"

#include <algorithm>
#include <cmath>

namespace imgmotif {
namespace {

void rotate(double* a, double* b, size_t n, size_t stride, double c, double s) {
    for (size_t i = 0; i < n * stride; i += stride) {
        const double first = a[i];
        a[i] = c * first - s * b[i];
        b[i] = s * first + c * b[i];
    }
}

// Jacobi's method. Leaves the eigenvalues on the diagonal, and returns the eigenvectors as rows.
Grid<double> diagonalise(Grid<double>& matrix, double negligible) {
    const size_t n = matrix.height();
    Grid<double> vectors(n, n);
    std::fill(vectors.begin(), vectors.end(), 0.0);
    for (size_t i = 0; i < n; ++i) vectors.row(i)[i] = 1;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t p = 0; p < n; ++p) {
            for (size_t q = p + 1; q < n; ++q) {
                const double off = matrix.row(p)[q];
                if (!(std::abs(off) > negligible)) continue;
                const double gap = (matrix.row(q)[q] - matrix.row(p)[p]) / 2;
                const double t = off / (gap + std::copysign(std::sqrt(gap * gap + off * off), gap));
                const double c = 1 / std::sqrt(1 + t * t);
                rotate(matrix.row(p), matrix.row(q), n, 1, c, t * c);
                rotate(matrix.begin() + p, matrix.begin() + q, n, n, c, t * c);
                rotate(vectors.row(p), vectors.row(q), n, 1, c, t * c);
                changed = true;
            }
        }
    }
    return vectors;
}

}  // namespace

void append_triangle(const Grid<double>& symmetric, std::vector<float>& out) {
    for (size_t i = 0; i < symmetric.height(); ++i) {
        for (size_t j = i; j < symmetric.width(); ++j) {
            out.push_back(static_cast<float>(symmetric.row(i)[j] * (i == j ? 1 : std::sqrt(2.0))));
        }
    }
}

void solve(std::vector<double> matrix, std::vector<double>& right) {
    const size_t n = right.size();
    for (size_t pivot = 0; pivot < n; ++pivot) {
        for (size_t row = pivot + 1; row < n; ++row) {
            const double factor = matrix[row * n + pivot] / matrix[pivot * n + pivot];
            for (size_t j = pivot; j < n; ++j)
                matrix[row * n + j] -= factor * matrix[pivot * n + j];
            right[row] -= factor * right[pivot];
        }
    }
    for (size_t row = n; row-- > 0;) {
        for (size_t j = row + 1; j < n; ++j) right[row] -= matrix[row * n + j] * right[j];
        right[row] /= matrix[row * n + row];
    }
}

Grid<double> matrix_log(Grid<double> matrix, double floor) {
    const size_t n = matrix.height();
    const Grid<double> vectors = diagonalise(matrix, floor / 1000);
    Grid<double> out(n, n);
    std::fill(out.begin(), out.end(), 0.0);
    for (size_t k = 0; k < n; ++k) {
        const double value = std::log(std::max(matrix.row(k)[k], 0.0) + floor);
        const double* vector = vectors.row(k);
        for (size_t i = 0; i < n; ++i) {
            for (size_t j = 0; j < n; ++j) out.row(i)[j] += value * vector[i] * vector[j];
        }
    }
    return out;
}

}  // namespace imgmotif
