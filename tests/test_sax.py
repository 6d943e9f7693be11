import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import imgmotif
import reference
from imgmotif import ESAX, SAX, sax
from pictures import silhouette

# Abdul-Moneim's worked example: the series of Table 2, and its words in Table 3.
TABLE_2 = """
0.57725 0.56726 0.55243 0.5365 0.51991 0.49775 0.48172 0.46121
0 0 0 0 0 0 0 0
0.66219 0.65362 0.64318 0.63515 0.62384 0.61485 0.60386 0.59161
0.79594 0.79671 0.79761 0.79383 0.79205 0.79498 0.78989 0.77298
0.71867 0.71399 0.69931 0.69375 0.68924 0.68241 0.6759 0.67096
0.43807 0.41295 0.38672 0.35821 0.32543 0.28627 0.24056 0.17996
0.54353 0.55686 0.56677 0.58284 0.59183 0.60607 0.61603 0.62698
0.75807 0.76444 0.77251 0.77604 0.78321 0.78595 0.78546 0.79414
0 0 0.75807 0 0.00053105 0.54353 0.66219 0.43807
0.73544 0 0 0.41295 0.76444 0 0.38 0.65362
0.00022467 0.55686 0.7373 0 0 0.38672 0.40531 0.64318
0.77251 0 0.07886 0.56677 0.73658 0.42855 0.07886 0.47279
0.63515 0.35821 0.77604 0 0.17623 0.58284 0.38672 0.60607
0.7335 0.45188 0.62384 0.32543 0.78321 0 0.66219 0.48899
0.17996 0.28627 0.23135 0.59183 0.72868 0.47279 0.61485 0.28627
0.52792 0.48899 0.78595 0 0.2788 0.60607 0.7251 0.48899
"""
TABLE_3 = """
bbb ccc ccc ddd eee fee fff ggg hhg
aaa bbb bbb ccc ccc ddd ddd eee eee
bbb ccc ccc ddd eee fff fff ggg hhh
bbb ccc ddd ddd eee fff ggg hhh hhh
bbb ccc ddd ddd eee fff ggf ggg hhh
bbb cbb ccc ddc edd eed ffe gff ggf
bbb ccc ccc ddd eee ffe fff ggg hhh
bbb ccc ddd ddd eee fff ggg hhh hhh
bba cbb dcb ddc edc fed ged gfe hge
bba cbb dcb ddc edc fed gfd hfe hge
bba cba dcb ddc edc fed gfd gfe hge
bba cbb dcb ddc edc fed gfd hfe hge
bba ccb dcb ddc eec fed gfd hge hge
bba ccb dcb ddc eec fec gfd hge hge
bbb cbb dcc ddc edd fed gfe gff hgf
bba ccb dcb ddc eec fed gfd hge hge
"""
# By (segment, alphabet): two where the paper rounds its breakpoints, and four misprints.
CORRECTIONS = {
    (1, 10): "hgg", (5, 4): "ddc", (8, 9): "hhg", (10, 9): "gfe", (11, 3): "cbb", (14, 7): "fed",
}  # fmt: skip


@pytest.mark.parametrize("alphabet", range(2, 11))
def test_table_3(level, alphabet):
    word = sax.esax(np.array(TABLE_2.split(), float), 16, alphabet, normalize=False)
    printed = TABLE_3.split()[alphabet - 2 :: 9]
    expected = [CORRECTIONS.get((n, alphabet), text) for n, text in enumerate(printed, 1)]
    assert sax.letters(word.reshape(16, 3)) == expected


@given(st.data(), st.integers(2, 90), st.integers(2, 256), st.booleans(), st.booleans())
def test_words_equal_the_naive_ones(level, data, length, alphabet, normalize, extended):
    segments, count = data.draw(st.integers(1, length)), data.draw(st.integers(1, 70))
    dtype = data.draw(st.sampled_from(["f4", "f8", ">f8"]))
    series = np.random.default_rng(length).normal(size=(count, length)).astype(dtype)
    words = (sax.esax if extended else sax.sax)(series, segments, alphabet, normalize=normalize)
    options = {"normalize": normalize, "extended": extended}
    expected = [reference.sax(row, segments, alphabet, **options) for row in series]
    np.testing.assert_array_equal(words, expected)


@pytest.mark.parametrize("value", [0, 0.1, -7, 1e300])
def test_a_constant_series_has_the_middle_symbol(value):
    for alphabet in (2, 3, 10):
        assert set(sax.esax([value] * 31, 4, alphabet)) == {(alphabet - 1) // 2}


def test_a_value_on_a_breakpoint_takes_the_lower_symbol():
    assert sax.sax(sax.breakpoints(5), 4, 5, normalize=False).tolist() == [0, 1, 2, 3]
    assert sax.sax([0.1, 0.7, 0.2, 0.6, 0.3, 0.5], 3, 2).tolist() == [0, 0, 0]


def test_offset_and_scale_do_not_change_a_word():
    series = np.random.default_rng(0).integers(0, 1000, 128)
    for changed in (series * 1e200, series * 1e-200, series + 10**12, series.repeat(2)[::2]):
        np.testing.assert_array_equal(sax.esax(changed), sax.esax(series))


def test_a_word_converts_only_to_an_alphabet_that_divides_its_own():
    series = np.random.default_rng(0).normal(size=(20, 64))
    for smaller in (2, 3, 4, 6, 12):
        converted = sax.coarsen(sax.esax(series, alphabet=12), 12, smaller)
        np.testing.assert_array_equal(converted, sax.esax(series, alphabet=smaller))
    for impossible in (5, 24):
        with pytest.raises(ValueError, match=str(impossible)):
            sax.coarsen([0, 11], 12, impossible)


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_any_value_that_is_not_finite_is_refused(level, normalize, bad):
    for place in range(7):
        series = np.ones((40, 7))
        series[place * 6, place] = bad
        with pytest.raises(ValueError, match="NaN or infinity"):
            sax.sax(series, 3, normalize=normalize)


def test_profiles_are_column_and_row_means():
    ramp = np.tile(np.arange(128, dtype=np.uint8), (192, 1))
    rising, flat = sax.sax(np.arange(128)).tolist(), [4] * 16
    for profile, expected in (("caa", rising), ("raa", flat), ("both", rising + flat)):
        method = SAX(profile=profile, orientation="upright")
        assert imgmotif.describe([ramp], method=method)[0].tolist() == expected


def test_a_turned_rescaled_silhouette_finds_its_original_only_when_aligned():
    shapes = [silhouette(seed) for seed in range(12)]
    queries = [
        ImageOps.scale(shape.rotate(50 + 23 * n, Image.Resampling.BICUBIC, True), 0.6 + n / 9)
        for n, shape in enumerate(map(ImageOps.mirror, shapes))
    ]
    right = {}
    for orientation in ("any", "upright"):
        hits = imgmotif.search(queries, shapes, top=1, method=ESAX(orientation=orientation))
        right[orientation] = sum(hit.index == hit.query.index for hit in hits)
    assert right["any"] == 12
    assert right["upright"] < 6
