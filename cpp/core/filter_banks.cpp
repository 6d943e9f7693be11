#include "core/filter_banks.hpp"

#include <algorithm>

namespace imgmotif {
namespace {

using Filter = std::array<double, most_taps>;

struct FilterPair {
    Filter low;
    Filter high;
};

FilterPair abdelnour_selesnick(std::size_t tree) {
    constexpr double a = 0.08838834764832;
    constexpr double b = 0.69587998903400;
    constexpr double c = 0.01122679215254;
    if (tree == 0) return {{0, -a, a, b, b, a, -a, c, c, 0}, {0, -c, c, a, a, -b, b, -a, -a, 0}};
    return {{c, c, -a, a, b, b, a, -a, 0, 0}, {0, 0, -a, -a, b, -b, a, a, c, -c}};
}

FilterPair kingsbury_q_shift(std::size_t tree) {
    constexpr Filter q{0.003253142763653182,  -0.00388321199915849, 0.03466034684485349,
                       -0.03887280126882779,  -0.11720388769911527, 0.27529538466888204,
                       0.7561456438925225,    0.5688104207121227,   0.011866092033797,
                       -0.1067118046866654,   0.023825384794920298, 0.01702522388155399,
                       -0.005439475937274115, -0.004556895628475491};
    FilterPair pair{q, {}};
    for (std::size_t n = 0; n < most_taps; ++n) {
        pair.high[n] = (n % 2 == 0 ? 1 : -1) * q[most_taps - 1 - n];
    }
    if (tree == 1) {
        std::reverse(pair.low.begin(), pair.low.end());
        std::reverse(pair.high.begin(), pair.high.end());
    }
    return pair;
}

}  // namespace

template <class T>
FilterBank<T> filter_bank(std::size_t tree, std::size_t scale) {
    const FilterPair pair = scale == 1 ? abdelnour_selesnick(tree) : kingsbury_q_shift(tree);
    FilterBank<T> bank;
    for (std::size_t n = 0; n < most_taps; ++n) {
        if (pair.low[n] == 0 && pair.high[n] == 0) continue;
        bank.delays[bank.taps] = n << (scale - 1);
        bank.low[bank.taps] = static_cast<T>(pair.low[n]);
        bank.high[bank.taps] = static_cast<T>(pair.high[n]);
        ++bank.taps;
    }
    return bank;
}

template FilterBank<float> filter_bank(std::size_t, std::size_t);
template FilterBank<double> filter_bank(std::size_t, std::size_t);

}  // namespace imgmotif
