#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {

void fill(Table& table) {
    add_alignments(table);
    add_distance_floors(table);
    add_distances(table);
    add_filters(table);
    add_maps(table);
    add_matching(table);
    add_pixels(table);
    add_scans(table);
    add_statistics(table);
    add_symbols(table);
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
