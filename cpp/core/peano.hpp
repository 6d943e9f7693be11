// Quadrant Motif Scan and the motif co-occurrence matrix, on bytes or doubles.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

constexpr size_t scan_count = 6;

// One code for each block, stratum by stratum and row by row: its scan, plus 6 if it is uniform.
template <class T>
std::vector<std::uint8_t> quadrant_scans(Raster<T> image, size_t strata, double uniformity);

// The highest peaks of the grey histogram, highest first, padded with kernels::no_peak.
std::vector<std::uint8_t> histogram_peaks(Pixels pixels, size_t count);

// Counts of the scans of 2 x 2 cells that lie `distance` apart in a row: [plane][left][right].
template <class T>
std::vector<std::int64_t> scan_pairs(Raster<T> image, size_t distance);

}  // namespace imgmotif
