// The little linear algebra that the core needs.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

// Appends the upper triangle, scaled so that Euclidean distance equals that between the matrices.
void append_triangle(const Grid<double>& symmetric, std::vector<float>& out);

// Solves a positive definite system, leaving the solution in `right`.
void solve(std::vector<double> matrix, std::vector<double>& right);

// The logarithm of (matrix + floor * identity), for a covariance matrix.
Grid<double> matrix_log(Grid<double> matrix, double floor);

}  // namespace imgmotif
