// Exact searches over a comparison. Only all_pairs holds a value for every pair.
#pragma once

#include "core/comparison.hpp"

namespace imgmotif {

// Writes distances as [row][column].
template <class T>
void all_pairs(const Comparison<T>& comparison, double* out, const Execution& execution);

// Writes each row's k nearest columns, best first, as [row][k]. The lower index wins a tie.
// Within one set, a sequence is not its own neighbour.
template <class T>
void nearest(const Comparison<T>& comparison, size_t k, std::int64_t* indices, double* distances,
             const Execution& execution);

// Euclidean distances from each row to the columns that `indices` lists for it.
void listed_distances(Plane<const float> rows, Plane<const float> columns,
                      Plane<const std::int64_t> indices, double* out, const Execution& execution);

struct Match {
    std::int64_t row;
    std::int64_t column;
    double distance;
};

// The pairs within the radius, by row and then distance. Within one set, row < column.
template <class T>
std::vector<Match> within(const Comparison<T>& comparison, double radius,
                          const Execution& execution);

// For each row, the summed weights of the columns within the radius.
template <class T>
void count_within(const Comparison<T>& comparison, double radius, const std::int64_t* weights,
                  std::int64_t* counts, const Execution& execution);

}  // namespace imgmotif
