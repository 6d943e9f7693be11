#pragma once

#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "core/dispatch.hpp"

namespace imgmotif::tests {

// Whole numbers from 0 to `highest`, the same for a seed on any platform.
template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed, unsigned highest = 255) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(random() % (highest + 1));
    return values;
}

// Runs `compute` at every vector level, checks that all agree exactly, and returns the result.
template <class Compute>
auto at_every_level(Compute compute) {
    set_vector_level(vector_levels().front());
    auto first = compute();
    for (const std::string& level : vector_levels()) {
        set_vector_level(level);
        CAPTURE(level);
        CHECK((compute() == first));
    }
    return first;
}

}  // namespace imgmotif::tests
