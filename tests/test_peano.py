import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import imgmotif
import reference
from imgmotif import QMS, Measure, distance, peano
from pictures import scene


@pytest.mark.parametrize(
    ("cell", "scan"),
    [
        ([[10, 20], [30, 40]], "Z"),
        ([[10, 30], [20, 40]], "N"),
        ([[10, 40], [20, 30]], "U"),
        ([[10, 20], [40, 30]], "C"),
        ([[10, 30], [40, 20]], "gamma"),
        ([[10, 40], [30, 20]], "alpha"),
        ([[7, 7], [7, 7]], "Z"),  # all six tie
        ([[0, 9], [0, 9]], "N"),  # N and U tie
        ([[0, 9], [9, 0]], "gamma"),  # gamma and alpha tie
    ],
)
def test_hand_worked_scans(level, cell, scan):
    number = list(peano.SCANS).index(scan)
    for image in (np.array(cell, np.uint8), np.array(cell, float)):
        assert peano.qms(image, 1)[0] % 6 == number
        assert peano.mcm(np.tile(image, 2))[0, number, number] == 1


def test_uniform_means_a_span_below_the_limit_and_ties_survive_odd_sides():
    assert peano.qms([[0, 34], [0, 0]], 1)[0] >= 6 > peano.qms([[0, 35], [0, 0]], 1)[0]
    assert set(peano.qms(np.full((37, 53, 3), (200, 31, 7), np.uint8), 7)) == {6}
    sizes = [len(peano.qms([[1]], strata)) for strata in range(1, 8)]
    assert sizes == [1, 5, 21, 85, 341, 1365, 5461]


@given(
    st.integers(1, 90), st.integers(1, 90), st.booleans(), st.integers(1, 5), st.integers(2, 256)
)
def test_both_equal_numpy(level, height, width, colour, setting, tones):
    shape = (height, width, 3) if colour else (height, width)
    image = np.random.default_rng(tones).integers(0, tones, shape, np.uint8)
    for given_as in (image, image.astype(float), np.asfortranarray(image, int)):
        np.testing.assert_array_equal(peano.qms(given_as, setting), reference.qms(image, setting))
        np.testing.assert_array_equal(peano.mcm(given_as, setting), reference.mcm(image, setting))


def test_matching_scores_each_strata_by_its_credit(level):
    a, b = np.random.default_rng(0).integers(0, 3, (2, 40, 85), np.uint8)
    found = distance.cdist(a, b, Measure("quadrant", credits=(9, 0, 2.5, 1)))
    np.testing.assert_allclose(found, reference.qms_distances(a, b, (9, 0, 2.5, 1)), atol=1e-6)


def test_peaks_skip_those_close_to_a_higher_one_and_scale_the_score(level):
    tones = np.repeat([100, 110, 200, 20], [40, 30, 20, 10]).reshape(10, 10)
    assert peano.peaks(tones).tolist() == [100, 200, 20]
    assert peano.peaks(tones, 2).tolist() == [100, 200]
    rows = [[3, 100, 200, 20, 255], [3, 205, 60, 255, 255]]
    matrix = distance.cdist(rows, list(rows), Measure("quadrant", credits=(4,)))
    np.testing.assert_allclose(matrix, [[0, 2 / 3], [2 / 3, 0]])


def test_credits_change_without_describing_again():
    images = [scene(seed) for seed in range(6)]
    collection = imgmotif.collect(images, method="qms")
    coarse = QMS(credits=(4, 4, 1, 0, 0))
    reused = imgmotif.search(images[0], collection, method=coarse)
    assert reused.matches == imgmotif.search(images[0], images, method=coarse).matches
    assert reused.matches != imgmotif.search(images[0], collection).matches
    with pytest.raises(ValueError, match="was described by"):
        imgmotif.search(images[0], collection, method=QMS(strata=4))


def test_qms_holds_under_rescaling():
    images = [scene(seed) for seed in range(10)]
    queries = [image.resize((77, 201), Image.Resampling.BICUBIC) for image in images]
    hits = imgmotif.search(queries, images, top=1, method="qms")
    assert [hit.index for hit in hits] == list(range(10))


@pytest.mark.parametrize("call", [peano.qms, peano.mcm, peano.peaks])
@pytest.mark.parametrize("bad", [[[1, np.nan]], [[np.inf]], [[]], [1, 2], np.ones((4, 4, 2))])
def test_bad_arrays_are_refused(call, bad):
    with pytest.raises(ValueError, match=r"^array"):
        call(bad)


@pytest.mark.parametrize("method", [QMS(size=32), imgmotif.MCM(size=32)])
def test_size_reduces_an_image_that_is_not_a_jpeg(method):
    image = scene(0, (192, 144))
    whole = type(method)(size=None)
    np.testing.assert_array_equal(
        imgmotif.describe([image], method=method),
        imgmotif.describe([image.reduce(4)], method=whole),
    )
