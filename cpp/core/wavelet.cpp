#include "core/wavelet.hpp"

#include <algorithm>
#include <array>

#include "core/dispatch.hpp"
#include "core/filter_banks.hpp"

namespace imgmotif {
namespace {

constexpr size_t most_children = 4;
constexpr size_t values_between_checkpoints = size_t{1} << 16;

// Makes the children of a band one row at a time, so that the passes stay in the cache.
template <class T>
class Splitter {
public:
    Splitter(size_t width, size_t axes, size_t tree, size_t scale)
        : bank_(filter_bank<T>(tree, scale)),
          axes_(axes),
          width_(width),
          margin_((std::min(bank_.delays[bank_.taps - 1], width) + 15) / 16 * 16),
          halves_{Buffer<T>(margin_ + width), Buffer<T>(margin_ + width)} {
        for (size_t tap = 0; tap < bank_.taps; ++tap) {
            starts_[tap] = margin_ - bank_.delays[tap] % width;
        }
    }

    void split_row(Plane<const T> parent, size_t y, const std::array<T*, most_children>& out) {
        std::array<const T*, most_taps> sources{};
        if (axes_ == 1) {
            std::copy_n(parent.row(y), width_, half(0));
        } else {
            for (size_t tap = 0; tap < bank_.taps; ++tap) {
                size_t wrapped = y;
                while (wrapped < bank_.delays[tap]) wrapped += parent.height;
                sources[tap] = parent.row(wrapped - bank_.delays[tap]);
            }
            filter(sources, half(0), half(1));
        }
        const size_t wrap = std::min(margin_, width_);
        for (size_t h = 0; h < axes_; ++h) {
            std::copy_n(half(h) + width_ - wrap, wrap, half(h) - wrap);
            for (size_t tap = 0; tap < bank_.taps; ++tap) {
                sources[tap] = halves_[h].data() + starts_[tap];
            }
            filter(sources, out[2 * h], out[2 * h + 1]);
        }
    }

private:
    T* half(size_t h) { return halves_[h].data() + margin_; }

    void filter(const std::array<const T*, most_taps>& sources, T* low, T* high) const {
        kernels_.filter_pair({sources.data(), bank_.taps}, bank_.low.data(), bank_.high.data(),
                             width_, low, high);
    }

    const kernels::RealKernels<T>& kernels_ = real_kernels<T>();
    FilterBank<T> bank_;
    size_t axes_;
    size_t width_;
    size_t margin_;  // room before a row for the periodic extension
    std::array<Buffer<T>, 2> halves_;
    std::array<size_t, most_taps> starts_{};
};

template <class T>
class TreeWalk {
public:
    // The last scale goes to `leaves` if that is given, and otherwise only to the visitor.
    TreeWalk(Plane<const T> signal, PacketShape shape, size_t tree, Wanted wanted, T* leaves,
             const RowVisitor<T>& visit)
        : shape_(shape), wanted_(wanted), leaves_(leaves), visit_(visit) {
        require(signal.size() > 0, "the signal is empty");
        for (size_t depth = 0; depth < shape.scales; ++depth) {
            splitters_.emplace_back(signal.width, shape.axes, tree, scale_at(depth));
            const size_t each = depth + 1 < shape.scales ? signal.size() : signal.width;
            branch_.emplace_back(shape.children() * each);
        }
    }

    // `first_leaf` is the lowest band of the last scale that comes from `parent`.
    void descend(Plane<const T> parent, size_t depth = 0, size_t first_leaf = 0) {
        const size_t children = shape_.children();
        const size_t scale = scale_at(depth);
        const bool last = depth + 1 == shape_.scales;
        const bool shown = visit_ && (last || wanted_ == Wanted::every_scale);
        const auto leaf = [&](size_t c) {
            return first_leaf + c * shape_.bands(shape_.scales - scale);
        };
        const auto row_of = [&](size_t c, size_t y) {
            if (last && leaves_ != nullptr) {
                return leaves_ + (leaf(c) * parent.height + y) * parent.width;
            }
            return branch_[depth].data() + (last ? c : c * parent.height + y) * parent.width;
        };
        const size_t rows_between_checkpoints = values_between_checkpoints / parent.width + 1;
        const size_t step = (size_t{1} << scale) / 2;
        for (size_t done = 0, y = 0, until_checkpoint = 0; done < parent.height; ++done) {
            if (until_checkpoint-- == 0) {
                checkpoint();
                until_checkpoint = rows_between_checkpoints;
            }
            std::array<T*, most_children> rows{};
            for (size_t c = 0; c < children; ++c) rows[c] = row_of(c, y);
            splitters_[depth].split_row(parent, y, rows);
            for (size_t c = 0; shown && c < children; ++c) {
                visit_(depth + 1, leaf(c) / shape_.bands(shape_.scales - depth - 1), rows[c]);
            }
            // Rows that are `step` apart share nearly all their sources, so they go together.
            y = y + step < parent.height ? y + step : y % step + 1;
        }
        for (size_t c = 0; !last && c < children; ++c) {
            descend({row_of(c, 0), parent.height, parent.width}, depth + 1, leaf(c));
        }
    }

private:
    // Convolutions commute, and most splits are at the greatest depth. So unless the bands on the
    // way are wanted, the short filters of scale 1 go last.
    [[nodiscard]] size_t scale_at(size_t depth) const {
        return wanted_ == Wanted::every_scale ? depth + 1 : shape_.scales - depth;
    }

    PacketShape shape_;
    Wanted wanted_;
    T* leaves_;
    const RowVisitor<T>& visit_;
    std::vector<Splitter<T>> splitters_;
    std::vector<Buffer<T>> branch_;
};

// Undoes one split along one axis: the mean of the two filters, run backwards.
template <class T>
void merge_axis(const T* low, const T* high, const FilterBank<T>& bank, bool along_rows,
                Plane<T> out) {
    std::array<T, 2 * most_taps> weights{};
    std::array<const T*, 2 * most_taps> sources{};
    Grid<T> doubled(2, 2 * out.width);
    for (size_t y = 0; y < out.height; ++y) {
        for (size_t h = 0; h < 2; ++h) {
            const Plane<const T> band{h == 0 ? low : high, out.height, out.width};
            if (along_rows) {
                std::copy_n(band.row(y), out.width,
                            std::copy_n(band.row(y), out.width, doubled.row(h)));
            }
            for (size_t tap = 0; tap < bank.taps; ++tap) {
                const size_t delay = bank.delays[tap];
                weights[h * bank.taps + tap] = (h == 0 ? bank.low : bank.high)[tap] / 2;
                sources[h * bank.taps + tap] = along_rows ? doubled.row(h) + delay % out.width
                                                          : band.row((y + delay) % out.height);
            }
        }
        real_kernels<T>().filter({sources.data(), 2 * bank.taps}, weights.data(), out.width,
                                 out.row(y));
    }
}

}  // namespace

PacketShape::PacketShape(size_t axes, size_t scales) : axes(axes), scales(scales) {
    require(axes == 1 || axes == 2, "a signal has one axis or two");
    require(scales >= 1 && scales <= 24 / axes, "the number of scales is out of range");
}

template <class T>
void walk_tree(Plane<const T> signal, PacketShape shape, size_t tree, Wanted wanted,
               const RowVisitor<T>& visit) {
    TreeWalk<T>(signal, shape, tree, wanted, nullptr, visit).descend(signal);
}

template <class T>
void transform(Plane<const T> signal, PacketShape shape, T* out, const Execution& execution) {
    const RowVisitor<T> nobody;
    parallel_for(tree_count, execution, [&](size_t tree, size_t) {
        T* leaves = out + tree * shape.bands(shape.scales) * signal.size();
        TreeWalk<T>(signal, shape, tree, Wanted::last_scale, leaves, nobody).descend(signal);
    });
}

template <class T>
void merge(const T* children, size_t axes, size_t tree, size_t scale, Plane<T> parent) {
    const PacketShape shape(axes, scale);
    require(tree < tree_count, "there are two trees");
    require(parent.size() > 0, "the bands are empty");
    const FilterBank<T> bank = filter_bank<T>(tree, shape.scales);
    const size_t size = parent.size();
    if (axes == 1) return merge_axis(children, children + size, bank, true, parent);
    Grid<T> low(parent.height, parent.width);
    Grid<T> high(parent.height, parent.width);
    merge_axis<T>(children, children + size, bank, true, low);
    merge_axis<T>(children + 2 * size, children + 3 * size, bank, true, high);
    merge_axis<T>(low.begin(), high.begin(), bank, false, parent);
}

template void walk_tree(Plane<const float>, PacketShape, size_t, Wanted, const RowVisitor<float>&);
template void transform(Plane<const float>, PacketShape, float*, const Execution&);
template void transform(Plane<const double>, PacketShape, double*, const Execution&);
template void merge(const float*, size_t, size_t, size_t, Plane<float>);
template void merge(const double*, size_t, size_t, size_t, Plane<double>);

}  // namespace imgmotif
