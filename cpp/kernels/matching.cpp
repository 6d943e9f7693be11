// Finding, sampling and matching keypoints.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

// Calls found(i) for each i < n that passes the test, which few do.
template <class Test, class Found>
void sift(size_t n, Test test, Found found) {
    constexpr size_t batch = 512;
    std::uint8_t passed[batch + 8];
    for (size_t first = 0; first < n; first += batch) {
        const size_t count = min(batch, n - first);
        for (size_t i = 0; i < count; ++i) passed[i] = test(first + i);
        store(passed + count, std::uint64_t{0});
        for (size_t i = 0; i < count; i += 8) {
            for (auto bits = load_as<std::uint64_t>(passed + i); bits != 0; bits &= bits - 1) {
                found(first + i + __builtin_ctzll(bits) / 8);
            }
        }
    }
}

[[gnu::flatten]] size_t extremes(const float* map, size_t width, size_t size, float least,
                                 std::uint32_t* out) {
    if (size <= 4 * width) return 0;
    const float* row = map + 2 * width;
    const float* above = row - width;
    const float* below = row + width;
    size_t count = 0;
    const auto is_extreme = [=](size_t i) {
        float high = least;
        float low = -least;
        unrolled<3>([&](size_t x) {
            high = max(high, max(above[i + x - 1], below[i + x - 1]));
            low = min(low, min(above[i + x - 1], below[i + x - 1]));
        });
        // Of two equal neighbours in a row, the left one counts.
        // NOLINTNEXTLINE(bugprone-signed-bitwise): `&&` would branch, and stop vectorisation.
        return ((row[i] > max(high, row[i - 1])) & (row[i] >= row[i + 1])) |
               ((row[i] < min(low, row[i - 1])) & (row[i] <= row[i + 1]));
    };
    sift(size - 4 * width, is_extreme,
         [&](size_t i) { out[count++] = static_cast<std::uint32_t>(2 * width + i); });
    return count;
}

void sample(const float* map, size_t height, size_t width, const float* xs, const float* ys,
            size_t n, float* out) {
    using Floats = Vec<float>;
    using Integers = Vec<std::int32_t>;
    const auto stride = static_cast<std::int32_t>(width);
    const auto split = [](Floats place, size_t side, Integers& whole) {
        const auto last = static_cast<float>(side - 1);
        const Floats inside = min(max(place - 0.5F, Floats{}), splat(last));
        whole = __builtin_convertvector(min(inside, splat(last - 1)), Integers);
        return inside - __builtin_convertvector(whole, Floats);
    };
    for (size_t next = 0; next < n; next += lanes<float>) {
        const size_t at = min(next, n - lanes<float>);
        Integers x;
        Integers y;
        const Floats right = split(load(xs + at), width, x);
        const Floats down = split(load(ys + at), height, y);
        const Integers corner = y * stride + x;
        // Neighbours in a row are fetched together, as one double.
        const auto between = [&](const float* rows) {
            Vec<double> halves[2];
            unrolled<lanes<float>>([&](size_t lane) {
                halves[lane / lanes<double>][lane % lanes<double>] =
                    load_as<double>(rows + corner[lane]);
            });
            Floats left;
            Floats beside;
            unrolled<lanes<float>>([&](size_t lane) {
                const auto pairs = bits_as<Floats>(halves[lane / lanes<double>]);
                left[lane] = pairs[lane % lanes<double> * 2];
                beside[lane] = pairs[lane % lanes<double> * 2 + 1];
            });
            return left + right * (beside - left);
        };
        const Floats top = between(map);
        store(out + at, top + down * (between(map + width) - top));
    }
}

size_t close_codes(const std::uint64_t* codes, size_t gap, size_t n, unsigned limit,
                   std::uint32_t* out) {
    size_t count = 0;
    for (size_t i = 0; i < n; ++i) {
        const unsigned distance = __builtin_popcountll(codes[i] ^ codes[i + gap]);
        out[count] = static_cast<std::uint32_t>(i << 8 | distance);
        count += distance <= limit ? 1 : 0;
    }
    return count;
}

std::uint32_t nearest_code(std::uint64_t code, const std::uint64_t* codes, size_t n) {
    std::uint32_t best = UINT32_MAX;
    for (std::uint32_t i = 0; i < n; ++i) {
        best =
            min(best, static_cast<std::uint32_t>(__builtin_popcountll(code ^ codes[i])) << 8 | i);
    }
    return best;
}

}  // namespace

void add_matching(Table& table) {
    table.extremes = extremes;
    table.sample = sample;
    table.close_codes = close_codes;
    table.nearest_code = nearest_code;
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
