// Chooses the vector level at run time.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "kernels/table.hpp"

namespace imgmotif {

// The levels that this processor runs, slowest first.
std::vector<std::string> vector_levels();
std::string vector_level();
void set_vector_level(const std::string& name);

const kernels::Table& active_kernels();

template <class T>
const kernels::RealKernels<T>& real_kernels() {
    if constexpr (std::is_same_v<T, float>) {
        return active_kernels().f32;
    } else {
        return active_kernels().f64;
    }
}

// out[i] = sum over r of weights[r] * rows[r][i]
template <class T, class Sum>
void sum_rows(const std::vector<const T*>& rows, const std::vector<Sum>& weights, std::size_t n,
              Sum* out) {
    if constexpr (std::is_same_v<T, Sum>) {
        real_kernels<T>().filter({rows.data(), rows.size()}, weights.data(), n, out);
    } else if constexpr (std::is_same_v<T, float>) {
        active_kernels().filter_floats({rows.data(), rows.size()}, weights.data(), n, out);
    } else {
        active_kernels().filter_bytes({rows.data(), rows.size()}, weights.data(), n, out);
    }
}

}  // namespace imgmotif
