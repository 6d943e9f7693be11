// Whether a copy shows anything, however small, that its original does not.
#pragma once

#include "core/copies/warp.hpp"
#include "core/maps.hpp"

namespace imgmotif {

// The largest differences in tone and in colour, in grey levels, past what resampling could cause.
// `map` takes the original to the copy, each with sides of 1. The copy is looked at in up to
// `side` x `side` cells.
std::array<float, 2> residue(Pixels original, Pixels copy, const Affine& map, double side);

}  // namespace imgmotif
