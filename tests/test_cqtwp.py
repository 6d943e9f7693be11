import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

import imgmotif
from imgmotif import CQTWP, distance
from pictures import scene, silhouette

VARIANTS = [
    CQTWP(),
    CQTWP(nodes="best"),
    CQTWP(scales=3, nodes="best", cost="l1"),
    CQTWP(features="histograms"),
    *(CQTWP(measure=name) for name in ("euclidean", "dtw", "lcss", "edit")),
]


def symmetric_box(size):
    image = Image.new("L", size)
    image.paste(255, (3, 4, 14, 11))
    return image


@given(
    st.sampled_from(VARIANTS),
    st.sampled_from([lambda size: scene(1, size), symmetric_box]),
    st.tuples(st.integers(17, 90), st.integers(17, 90)),
    st.tuples(st.integers(-50, 50), st.integers(-50, 50)),
)
def test_a_shifted_copy_is_at_no_distance(method, draw, size, shift):
    image = draw(size)
    rows = imgmotif.describe([image, ImageChops.offset(image, *shift)], method=method)
    assert distance.pair(*rows, method.measure) < 1e-3


@pytest.mark.parametrize(("side", "suffix"), [(600, ".png"), (1100, ".png"), (2000, ".jpg")])
def test_a_reduced_shifted_copy_stays_within_the_stated_bound(tmp_path, side, suffix):
    paths = []
    for seed in range(4):
        for shift in (0, 2, 37):
            paths.append(tmp_path / f"{seed}-{shift}{suffix}")
            ImageChops.offset(silhouette(seed, side), shift, shift // 2).save(paths[-1])
    matrix = distance.cdist(imgmotif.describe(paths, method="cqtwp"), None, "canberra")
    same = np.equal.outer(*[np.arange(12) // 3] * 2)
    assert matrix[same].max() < 7
    assert (np.where(same, matrix, 0).max(1) < np.where(same, np.inf, matrix).min(1) / 2).all()


def test_size_none_keeps_a_large_image_exactly_invariant():
    image = silhouette(0, 901)
    rows = imgmotif.describe([image, ImageChops.offset(image, 3)], method=CQTWP(size=None))
    assert distance.pair(*rows, "canberra") < 1e-3


@pytest.mark.parametrize("measure", CQTWP.measures)
def test_every_measure_pairs_up_images_of_any_size(measure):
    images = [scene(seed, size) for seed in range(4) for size in ((160, 120), (161, 119))]
    found = imgmotif.neighbors(images, k=2, method="cqtwp", measure=measure)
    assert found.indices[:, 1].tolist() == [1, 0, 3, 2, 5, 4, 7, 6]


def test_the_descriptor_has_a_slot_for_each_band_and_feature():
    assert imgmotif.describe([scene(0)], method="cqtwp").shape == (1, 160)
    assert imgmotif.describe([scene(0)], method=CQTWP(scales=3, nodes="best")).shape == (1, 640)
