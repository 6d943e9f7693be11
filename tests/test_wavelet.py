import itertools

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

import reference
from imgmotif import wavelet

seeds = st.integers(0, 2**32 - 1)
shapes = st.one_of(st.tuples(st.integers(8, 150)), st.tuples(*[st.integers(8, 75)] * 2))


def signal(seed, shape):
    return np.random.default_rng(seed).gamma(2, 30, shape)


@given(seeds, shapes, st.integers(1, 3), st.sampled_from([np.float32, np.float64]))
def test_bands_equal_the_naive_transform(level, seed, shape, scales, dtype):
    x = signal(seed, shape).astype(dtype)
    bands = wavelet.cqtwp(x, scales).bands
    assert bands.dtype == dtype
    tolerance = 30 * np.finfo(dtype).eps * x.max() * 2**scales
    np.testing.assert_allclose(bands, reference.cqtwp(x, scales), rtol=0, atol=tolerance)


@pytest.mark.parametrize("tree", [0, 1])
def test_nodes_equal_pywavelets(tree):
    def split(x, scale):
        low, high = reference.filters(tree, scale)
        bank = pywt.Wavelet(filter_bank=[low, high, low[::-1], high[::-1]])
        # PyWavelets centres its filters, where ours are causal.
        parts = pywt.dwtn(np.roll(x, len(low) // 2, (0, 1)), bank, "periodization")
        return [parts[key] for key in ("aa", "ad", "da", "dd")]

    x = signal(0, (32, 48))
    expected = [child for parent in split(x, 1) for child in split(parent, 2)]
    nodes = wavelet.cqtwp(x).nodes(tree, (0, 0))
    np.testing.assert_allclose([node.coefficients for node in nodes], expected, atol=1e-9)
    assert [node.name for node in nodes[:5]] == ["LL.LL", "LL.LH", "LL.HL", "LL.HH", "LH.LL"]


@given(seeds, shapes, st.integers(1, 3))
def test_a_packet_inverts_at_any_size(level, seed, shape, scales):
    x = signal(seed, shape)
    np.testing.assert_allclose(wavelet.inverse(wavelet.cqtwp(x, scales)), x, atol=1e-6)


@pytest.mark.parametrize("shape", [(24,), (16, 24)])
def test_each_phase_is_an_orthonormal_basis(shape):
    x = signal(1, shape)
    packet = wavelet.cqtwp(x, 2)
    for tree, *phase in itertools.product((0, 1), *[range(4)] * len(shape)):
        nodes = packet.nodes(tree, tuple(phase))
        assert sum((n.coefficients**2).sum() for n in nodes) == pytest.approx((x**2).sum())
        np.testing.assert_allclose(wavelet.inverse(nodes), x, atol=1e-6)


def test_detail_bands_under_the_low_pass_are_analytic():
    impulse = np.eye(1, 512)[0]
    for scales in (2, 3, 4):
        a, b = wavelet.cqtwp(impulse, scales).bands[:, 1]
        power = np.abs(np.fft.fft(a + 1j * b)) ** 2
        assert max(power[1:256].sum(), power[257:].sum()) / power.sum() > 0.99


@given(seeds, shapes, st.integers(1, 3))
def test_features_equal_the_naive_moments(level, seed, shape, scales):
    x = signal(seed, shape)
    bands = reference.cqtwp(x, scales)
    expected = reference.moments(bands.reshape(*bands.shape[:2], -1))
    np.testing.assert_allclose(wavelet.features(x, scales), expected, rtol=1e-3, atol=1e-3)


@given(
    seeds, shapes, st.integers(-99, 99), st.integers(-99, 99), st.sampled_from([None, "entropy"])
)
def test_statistics_do_not_change_under_a_shift(seed, shape, dy, dx, cost):
    x = signal(seed, shape).round()
    moved = np.roll(x, (dy, dx), (0, -1))
    np.testing.assert_allclose(
        wavelet.features(moved, cost=cost), wavelet.features(x, cost=cost), rtol=1e-5, atol=1e-4
    )
    np.testing.assert_array_equal(wavelet.histograms(moved), wavelet.histograms(x))


def test_what_is_zero_in_theory_is_exactly_zero():
    stripes = np.tile([0.0, 0, 9, 9], (12, 5))
    features = wavelet.features(stripes)
    assert not features[:, 1:, 0].any()
    assert not features[..., 2].any()
    assert not features[:, 8:].any()
    assert wavelet.features(np.full((9, 9), 7))[0, 0].tolist() == [28, 0, 0, 0, 784]


@pytest.mark.parametrize(("gain", "offset"), [(1e60, 0), (1e-60, 0), (1, 1e9)])
def test_extreme_values_keep_their_features(gain, offset):
    x = signal(2, (20, 30))
    plain, extreme = wavelet.features(x), wavelet.features(x * gain + offset)
    np.testing.assert_allclose(extreme[..., 1] / gain**2, plain[..., 1], rtol=1e-4)
    np.testing.assert_allclose(extreme[..., 2:4], plain[..., 2:4], atol=1e-3)


def test_histograms_equal_numpy(level):
    x = signal(3, (40, 50))
    bands = reference.cqtwp(x, 2).reshape(32, -1)
    centred = (bands - bands.mean(axis=1, keepdims=True)).clip(-80, 80)
    expected = [np.histogram(band, 10, (-80, 80))[0] / x.size for band in centred]
    found = wavelet.histograms(x, bins=10, limit=80).reshape(32, 10)
    np.testing.assert_allclose(found, expected, atol=1.5 / x.size)


def naive_cost(name, coefficients, x):
    share, floor = coefficients.ravel() ** 2 / (x**2).sum(), 1e-4 / x.size
    terms = {
        "entropy": -share * np.log(share + 1e-300),
        "log_energy": np.log1p(share / floor),
        "l1": np.sqrt(share),
        "threshold": share > floor,
    }
    return terms[name].sum()


@pytest.mark.parametrize("cost", wavelet.COSTS)
@pytest.mark.parametrize("shape", [(64,), (16, 24), (17, 19)])
def test_best_nodes_are_the_cheapest_basis(level, cost, shape):
    x = np.where(signal(4, shape) > 150, 100.0, 0) + 10 * np.sin(np.arange(shape[-1]))
    packets = {scale: wavelet.cqtwp(x, scale) for scale in (1, 2, 3)}
    children = 2 ** len(shape)

    def cheapest(tree, scale, band, phase):
        costs = []
        if scale:
            costs.append(naive_cost(cost, packets[scale].node(tree, band, phase).coefficients, x))
        for odd in itertools.product((0, 1), repeat=len(shape)) if scale < 3 else ():
            below = tuple(p + (o << scale) for p, o in zip(phase, odd, strict=True))
            bands = range(band * children, (band + 1) * children)
            costs.append(sum(cheapest(tree, scale + 1, child, below) for child in bands))
        return min(costs)

    nodes = wavelet.best_nodes(x, 3, cost=cost)
    expected = sum(cheapest(tree, 0, 0, (0,) * len(shape)) for tree in (0, 1))
    found = sum(naive_cost(cost, node.coefficients, x) for node in nodes)
    assert found == pytest.approx(expected, rel=1e-4)
    if shape[0] % 8 == 0:
        np.testing.assert_allclose(wavelet.inverse(nodes), x, atol=1e-6)


def test_a_kept_parent_fills_its_childrens_slots():
    dot = np.zeros((32, 32))
    dot[9, 20] = 1
    np.testing.assert_array_equal(
        wavelet.features(dot, cost="entropy")[:, 4:], wavelet.features(dot, 1).repeat(4, 1)[:, 4:]
    )
    smooth = np.add.outer(*[np.sin(np.arange(32) * np.pi / 16)] * 2)
    split = reference.moments(reference.cqtwp(smooth, 2)[:, :4].reshape(2, 4, -1))
    split[:, 3] = 0  # A sum of two waves has no diagonal detail.
    np.testing.assert_allclose(wavelet.features(smooth, cost="entropy")[:, :4], split, 1e-5, 1e-9)


@pytest.mark.parametrize("call", [wavelet.cqtwp, wavelet.features, wavelet.best_nodes])
@pytest.mark.parametrize(
    ("array", "scales", "message"),
    [
        (np.full((8, 8), np.nan), 2, "NaN"),
        ([1, 2, np.inf, 4], 1, "infinity"),
        ([], 1, "empty"),
        (np.ones((4, 4, 3)), 1, r"\(4, 4, 3\)"),
        (np.ones((8, 8), complex), 1, "complex"),
        (np.ones((8, 8)), 4, "scales.*from 1 to 3, not 4"),
        (np.ones((2048, 2048), np.uint8), 11, "scales=11"),
    ],
)
def test_bad_input_is_refused(call, array, scales, message):
    with pytest.raises(ValueError, match=message):
        call(array, scales)


def test_an_incomplete_basis_is_refused():
    nodes = wavelet.cqtwp(signal(0, (8, 8))).nodes(0, (0, 0))
    with pytest.raises(ValueError, match="lack band 15"):
        wavelet.inverse(nodes[:-1])
