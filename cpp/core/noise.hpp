// Finding and removing noise, before resizing smears it.
#pragma once

#include "core/arrays.hpp"

namespace imgmotif {

// A 3 x 3 median of each channel, laid out as the pixels are. The rim repeats what is inside it.
Buffer<std::uint8_t> median_filtered(Pixels pixels);

// The pixels with their salt and pepper filled in, or nothing if they have too little to matter.
Buffer<std::uint8_t> without_impulses(Pixels pixels);

// The standard deviation of white noise, in grey levels, judged on the quieter parts.
float noise_level(Pixels pixels);

// How much more often small steps in tone fall on JPEG's grid than elsewhere; about 0 if not.
float blockiness(Pixels pixels);

}  // namespace imgmotif
