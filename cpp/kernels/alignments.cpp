// Measures that align two sequences, of any lengths. Each lane holds one pair.
#include "kernels/vector.hpp"

namespace imgmotif::kernels::IMGMOTIF_LEVEL {
namespace {

constexpr size_t steps_between_checkpoints = 1024;

template <class T>
size_t row_length(const Tile<T>& tile, size_t row) {
    return static_cast<size_t>(tile.row_starts[row + 1] - tile.row_starts[row]);
}

// Several vectors advance together, since each step of one has to wait for its last.
template <class T>
constexpr size_t strip_vectors = panel_width / lanes<T> < 4 ? panel_width / lanes<T> : 4;
template <class T>
constexpr size_t strip_width = strip_vectors<T> * lanes<T>;

// Dynamic time warping of one row against a strip of columns, one line of the table at a time.
template <bool Banded, class T>
void warp(const Tile<T>& tile, size_t row, size_t first) {
    constexpr size_t vectors = strip_vectors<T>;
    constexpr size_t width = strip_width<T>;
    const Vec<T> never = splat(static_cast<T>(__builtin_inf()));
    const T* values = tile.rows + tile.row_starts[row];
    const size_t n = row_length(tile, row);
    const size_t used = min(width, tile.column_count - first);

    // How far j may fall behind i or run ahead of it: the window, plus any difference in length.
    T behind[width] = {};
    T ahead[width] = {};
    size_t most_behind = 0;
    size_t most_ahead = 0;
    for (size_t lane = 0; Banded && lane < used; ++lane) {
        const size_t m = tile.column_lengths[first + lane];
        const size_t back = static_cast<size_t>(tile.window) + n - min(n, m);
        const size_t forth = static_cast<size_t>(tile.window) + m - min(n, m);
        behind[lane] = -static_cast<T>(back);
        ahead[lane] = static_cast<T>(forth);
        most_behind = max(most_behind, back);
        most_ahead = max(most_ahead, forth);
    }

    T* line = static_cast<T*>(tile.scratch);
    for (size_t at = 0; at < tile.length * width; at += lanes<T>) store(line + at, never);
    for (size_t i = 0; i < n; ++i) {
        if ((i + 1) % steps_between_checkpoints == 0) tile.checkpoint();
        const size_t begin = Banded ? i - min(i, most_behind) : 0;
        const size_t end = Banded ? min(tile.length, i + most_ahead + 1) : tile.length;
        const Vec<T> value = splat(values[i]);
        Vec<T> left[vectors];
        Vec<T> diagonal[vectors];
        for (size_t v = 0; v < vectors; ++v) {
            left[v] = never;
            diagonal[v] = i == 0 ? Vec<T>{} : never;
            if (begin > 0) diagonal[v] = load(line + (begin - 1) * width + v * lanes<T>);
        }
        const T* panel = tile.panel + first;
        for (size_t j = begin; j < end; ++j) {
            for (size_t v = 0; v < vectors; ++v) {
                const size_t lane = v * lanes<T>;
                const Vec<T> gap = value - load(panel + j * panel_width + lane);
                Vec<T> cost = gap * gap;
                if constexpr (Banded) {
                    const Vec<T> lead = splat(static_cast<T>(static_cast<std::int64_t>(j - i)));
                    cost = lead < load(behind + lane) ? never : cost;
                    cost = lead > load(ahead + lane) ? never : cost;
                }
                const Vec<T> up = load(line + j * width + lane);
                left[v] = cost + min(min(up, diagonal[v]), left[v]);
                diagonal[v] = up;
                store(line + j * width + lane, left[v]);
            }
        }
    }
    for (size_t lane = 0; lane < used; ++lane) {
        const size_t last = tile.column_lengths[first + lane] - 1;
        tile.out[row * panel_width + first + lane] = line[last * width + lane];
    }
}

template <class T>
void squared_dtw(const Tile<T>& tile) {
    for (size_t row = 0; row < tile.row_count; ++row) {
        for (size_t first = 0; first < tile.column_count; first += strip_width<T>) {
            if (tile.window < 0) {
                warp<false>(tile, row, first);
            } else {
                warp<true>(tile, row, first);
            }
        }
    }
}

template <class Words, class Condition>
Words with_bit(Words words, Condition condition, Words bit) {
    if constexpr (has_masks) return condition ? words | bit : words;
    return words | (bits_as<Words>(condition) & bit);
}

// The two bit-parallel measures keep one bit for each position of a column, in lines of
// [words][panel_width].
template <class T>
struct Bits {
    using W = Word<T>;
    static constexpr size_t per_word = 8 * sizeof(W);

    explicit Bits(const Tile<T>& tile)
        : tile(tile),
          words((tile.length + per_word - 1) / per_word),
          size(words * panel_width),
          first(static_cast<W*>(tile.scratch)),
          second(first + size),
          table(second + size) {
        for (size_t symbol = 0; symbol < tile.alphabet; ++symbol) {
            find_matches(static_cast<T>(symbol), table + symbol * size);
        }
    }

    void find_matches(T value, W* out) const {
        for (size_t word = 0; word < words; ++word) {
            const size_t end = min(tile.length, (word + 1) * per_word);
            for (size_t strip = 0; strip < tile.column_count; strip += strip_width<T>) {
                Vec<W> found[strip_vectors<T>];
                unrolled<strip_vectors<T>>([&](size_t v) { found[v] = Vec<W>{}; });
                Vec<W> bit = splat(W{1});
                for (size_t j = word * per_word; j < end; ++j, bit += bit) {
                    const T* line = tile.panel + j * panel_width + strip;
                    unrolled<strip_vectors<T>>([&](size_t v) {
                        const Vec<T> gap = abs<T>(load(line + v * lanes<T>) - value);
                        found[v] = with_bit(found[v], gap <= tile.epsilon, bit);
                    });
                }
                W* const line = out + word * panel_width + strip;
                unrolled<strip_vectors<T>>([&](size_t v) { store(line + v * lanes<T>, found[v]); });
            }
        }
    }

    // Calls step(matches) with the positions that match each value of the row in turn.
    template <class Step>
    void run(size_t row, Step step) const {
        for (size_t at = 0; at < size; ++at) first[at] = ~W{};
        for (size_t at = 0; at < size; ++at) second[at] = 0;
        const T* values = tile.rows + tile.row_starts[row];
        const size_t n = row_length(tile, row);
        for (size_t i = 0; i < n; ++i) {
            if ((i + 1) % steps_between_checkpoints == 0) tile.checkpoint();
            if (tile.alphabet == 0) find_matches(values[i], table);
            step(tile.alphabet == 0 ? table : table + static_cast<int>(values[i]) * size);
        }
    }

    size_t count(const W* line, size_t column) const {
        size_t ones = 0;
        line += column;
        for (size_t left = tile.column_lengths[column]; left > 0; line += panel_width) {
            const size_t taken = min(left, per_word);
            ones += __builtin_popcountll(static_cast<W>(*line << (per_word - taken)));
            left -= taken;
        }
        return ones;
    }

    const Tile<T>& tile;
    size_t words;
    size_t size;
    W* first;
    W* second;
    W* table;
};

template <class T, class Body>
void for_each_word(size_t strip, size_t size, Body body) {
    for (size_t at = strip; at < size; at += panel_width) {
        unrolled<strip_vectors<T>>([&](size_t v) { body(v, at + v * lanes<T>); });
    }
}

// Crochemore, Iliopoulos, Pinzon and Reid's recurrence: a zero bit marks a matched position.
template <class T>
[[gnu::flatten]] void lcss(const Tile<T>& tile) {
    using Words = Vec<Word<T>>;
    const Bits<T> bits(tile);
    const auto step = [state = bits.first, size = bits.size,
                       used = tile.column_count](const Word<T>* matches) {
        for (size_t strip = 0; strip < used; strip += strip_width<T>) {
            Words carries[strip_vectors<T>];
            unrolled<strip_vectors<T>>([&](size_t v) { carries[v] = Words{}; });
            for_each_word<T>(strip, size, [&](size_t v, size_t at) {
                const Words open = load(state + at);
                const Words taken = open & load(matches + at);
                const Words sum = open + taken + carries[v];
                carries[v] = (taken | (open & ~sum)) >> (Bits<T>::per_word - 1);
                store(state + at, sum | (open ^ taken));
            });
        }
    };
    for (size_t row = 0; row < tile.row_count; ++row) {
        bits.run(row, step);
        for (size_t column = 0; column < tile.column_count; ++column) {
            const size_t m = tile.column_lengths[column];
            const size_t common = m - bits.count(bits.first, column);
            const size_t shorter = min(m, row_length(tile, row));
            tile.out[row * panel_width + column] =
                static_cast<T>(shorter - common) / static_cast<T>(shorter);
        }
    }
}

// Myers's recurrence, in Hyyrö's form: bits mark where the table rises or falls by one.
template <class T>
[[gnu::flatten]] void edit(const Tile<T>& tile) {
    using Words = Vec<Word<T>>;
    constexpr size_t top = Bits<T>::per_word - 1;
    const Bits<T> bits(tile);
    const auto step = [rises = bits.first, falls = bits.second, size = bits.size,
                       used = tile.column_count](const Word<T>* matches) {
        for (size_t strip = 0; strip < used; strip += strip_width<T>) {
            Words rise_in[strip_vectors<T>];
            Words fall_in[strip_vectors<T>];
            unrolled<strip_vectors<T>>([&](size_t v) {
                rise_in[v] = splat(Word<T>{1});
                fall_in[v] = Words{};
            });
            for_each_word<T>(strip, size, [&](size_t v, size_t at) {
                const Words rise = load(rises + at);
                const Words fall = load(falls + at);
                const Words match = load(matches + at) | fall_in[v];
                const Words level = (((match & rise) + rise) ^ rise) | match | fall;
                const Words rise_across = fall | ~(level | rise);
                const Words fall_across = level & rise;
                const Words shifted_rise = (rise_across << 1) | rise_in[v];
                const Words shifted_fall = (fall_across << 1) | fall_in[v];
                rise_in[v] = rise_across >> top;
                fall_in[v] = fall_across >> top;
                store(rises + at, shifted_fall | ~(level | shifted_rise));
                store(falls + at, shifted_rise & level);
            });
        }
    };
    for (size_t row = 0; row < tile.row_count; ++row) {
        bits.run(row, step);
        for (size_t column = 0; column < tile.column_count; ++column) {
            tile.out[row * panel_width + column] =
                static_cast<T>(row_length(tile, row) + bits.count(bits.first, column) -
                               bits.count(bits.second, column));
        }
    }
}

template <class T>
void add(RealKernels<T>& kernels) {
    kernels.squared_dtw = squared_dtw<T>;
    kernels.lcss = lcss<T>;
    kernels.edit = edit<T>;
}

}  // namespace

void add_alignments(Table& table) {
    add(table.f32);
    add(table.f64);
}

}  // namespace imgmotif::kernels::IMGMOTIF_LEVEL
