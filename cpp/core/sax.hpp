// SAX and extended SAX words.
#pragma once

#include "core/arrays.hpp"
#include "core/parallel.hpp"

namespace imgmotif {

struct WordShape {
    size_t segments;
    std::vector<double> breakpoints;
    bool normalise;
    bool extended;  // the maximum, mean and minimum of each segment, not the mean alone

    [[nodiscard]] size_t symbols() const { return segments * (extended ? 3 : 1); }
};

// Writes each row's word, as [row][symbol].
template <class T>
void symbolise(Plane<const T> series, const WordShape& shape, std::uint8_t* out,
               const Execution& execution);

}  // namespace imgmotif
