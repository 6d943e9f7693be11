// The little linear algebra that the core needs.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

// Appends the upper triangle, scaled so that Euclidean distance equals that between the matrices.
void append_triangle(const Grid<double>& symmetric, std::vector<float>& out);

// The logarithm of (matrix + floor * identity), for a covariance matrix.
Grid<double> matrix_log(Grid<double> matrix, double floor);

}  // namespace imgmotif
