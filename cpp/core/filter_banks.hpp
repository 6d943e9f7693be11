// The wavelet filters of the two trees.
#pragma once

#include <array>
#include <cstddef>

namespace imgmotif {

constexpr std::size_t tree_count = 2;
constexpr std::size_t most_taps = 14;

// Tap t reads the sample delays[t] places back. Taps that are zero in both filters are left out.
template <class T>
struct FilterBank {
    std::size_t taps = 0;
    std::array<std::size_t, most_taps> delays{};
    std::array<T, most_taps> low{};
    std::array<T, most_taps> high{};
};

// The filters that make `scale` (from 1) of tree 0 (A) or 1 (B), spread for undecimated input.
template <class T>
FilterBank<T> filter_bank(std::size_t tree, std::size_t scale);

}  // namespace imgmotif
