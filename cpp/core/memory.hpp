// Memory for buffers. Describing an image takes hundreds of small ones, and fresh pages from the
// system cost more than the arithmetic, so each thread keeps a few megabytes to use again.
#pragma once

#include <cstddef>

namespace imgmotif {

// Starts on a cache line, so that vector loads do not straddle two.
void* take_memory(std::size_t bytes);
void return_memory(void* memory, std::size_t bytes) noexcept;

}  // namespace imgmotif
