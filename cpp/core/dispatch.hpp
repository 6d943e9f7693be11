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

}  // namespace imgmotif
