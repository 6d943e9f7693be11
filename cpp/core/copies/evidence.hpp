// Measures how two aligned pictures differ. Whether that makes them copies is decided in Python.
#pragma once

#include "core/copies/alignment.hpp"

namespace imgmotif {

// Fields in pairs are for the first picture and the second. Python reads this as a record.
struct Evidence {
    Affine map;  // from the first to the second, each with sides of 1
    double negative;
    double bent;

    double agreement;  // of gradients, from 0 to 1, where the pictures do not plainly differ
    double support;    // cells with detail that agree
    double matched;    // their share of all cells with detail
    double cells;      // in the overlap
    double conflict;   // the share of those that differ in a way no edit explains
    std::array<double, 2> covered;  // the share under something laid on that picture
    std::array<double, 2> filled;   // the share under a flat bar or corner at its edge
    double graphic;                 // the share that is in the two commonest tones
    double paper;                   // the share that is in the one commonest

    std::array<double, 2> shared;  // the share of each frame that the other reaches
    std::array<double, 2> beyond;  // the share of each one's detail that the other does not
    std::array<double, 2> framed;  // how clearly what lies beyond is a border or a page
    double sharpness;              // the logarithm of the second's fine detail over the first's
    double tone_change;            // the mean difference, in grey levels
    double worst_cell;             // the largest difference, past what misalignment could cause
    double largest_gap;            // the same, with no such allowance
    double marked;                 // from -1 to 1: which has the edges, where they differ
    double one_ink;     // from 0 to 1: how far the differences all brighten, or all darken
    double elongation;  // the columns that they lie in over the rows, or the reverse, in octaves
    std::array<double, 2> clipped;  // the share that is black or white in that picture alone
};

// `noise` is each picture's, in its own pixels. No evidence at all has a support of 0.
Evidence compare(std::array<Pixels, 2> pictures, std::array<float, 2> noise, const Affine& map,
                 double side);

// Fills in all that can be read from the overlap alone.
void weigh_overlap(const Overlay& overlay, std::array<float, 2> noise, Evidence& evidence);

}  // namespace imgmotif
