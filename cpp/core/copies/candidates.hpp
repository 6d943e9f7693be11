// Proposes pairs that may be copies, in time linear in the number of pictures.
#pragma once

#include "core/copies/fingerprint.hpp"
#include "core/copies/warp.hpp"
#include "core/parallel.hpp"

namespace imgmotif {

struct Candidate {
    std::int64_t first;
    std::int64_t second;
    double votes;
    // From the first to the second, with each picture's sides taken as 1.
    Affine map;
};

// A few for each picture, each pair once, with first < second.
std::vector<Candidate> find_candidates(const std::vector<const Fingerprint*>& pictures,
                                       const Execution& execution);

}  // namespace imgmotif
