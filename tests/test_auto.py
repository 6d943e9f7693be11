import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

import imgmotif
from imgmotif import distance
from imgmotif.grouping.rules import RULES
from imgmotif.pixels.distortion import distort
from imgmotif.ranking import ranker
from pictures import noisy, scene, silhouette

BICUBIC = Image.Resampling.BICUBIC
PHOTOS = [scene(seed, (300, 200)) for seed in range(30)]
SHAPES = [silhouette(seed) for seed in range(30)]


def apart(first, second, **options):
    return distance.pair(*imgmotif.describe([first, second], **options))


@given(st.integers(0, 29), st.sampled_from(Image.Transpose), st.sampled_from([PHOTOS, SHAPES]))
def test_quarter_turns_and_mirrors_change_almost_nothing(number, turn, images):
    assert apart(images[number], images[number].transpose(turn)) < 0.02


EDITS = {
    "turned": lambda image: image.rotate(33, BICUBIC),
    "turned whole": lambda image: image.rotate(-118, BICUBIC, expand=True),
    "bordered": lambda image: ImageOps.expand(image, (10, 40, 25, 0)),
    "small": lambda image: ImageOps.scale(image, 0.45),
    "large": lambda image: ImageOps.scale(image, 3.1),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "noisy": lambda image: noisy(image, 25),
    "speckled": lambda image: distort(np.asarray(image), "salt-pepper"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("images", [PHOTOS, SHAPES], ids=["photos", "shapes"])
def test_an_edited_image_finds_its_original(images, edit):
    hits = imgmotif.search(map(edit, images), images, top=1)
    assert sum(hit.index == hit.query.index for hit in hits) >= 29


def test_a_figure_is_the_same_anywhere_in_the_frame_at_any_size():
    canvas = Image.new("L", (700, 500))
    canvas.paste(SHAPES[0], (20, 260))
    assert apart(SHAPES[0], canvas) < 0.1
    assert apart(canvas, ImageChops.offset(canvas, 333, -171)) < 0.1


def test_upright_tells_b_from_d():
    b = Image.new("L", (100, 100), 255)
    ImageDraw.Draw(b).text((30, 5), "b", 0, font_size=72)
    d, p = ImageOps.mirror(b), ImageOps.flip(b)
    assert apart(b, d) < 0.02
    assert min(apart(b, other, orientation="upright") for other in (d, p)) > RULES.whole_unlikeness
    assert apart(b, ImageChops.offset(b, 9, 4), orientation="upright") < 0.1
    with pytest.raises(ValueError, match="needs one of auto, sax, esax, not mcm"):
        apart(b, d, method="mcm", orientation="any")


def test_every_vector_level_and_any_company_give_the_same_descriptor():
    results = set()
    for company, level in enumerate(imgmotif.vector_levels(), 1):
        imgmotif.set_vector_level(level)
        results.add(imgmotif.describe([PHOTOS[0], SHAPES[0], *PHOTOS[:company]])[:2].tobytes())
    assert len(results) == 1


def two_arcs(count):
    """Each point's own arc is the right answer, though the other is often nearer."""
    angles = np.random.default_rng(0).uniform(0, np.pi, count).round(2) + np.arange(count) * 1e-4
    side = np.arange(count) % 2
    rows = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 0.5 * side[:, None])
    return rows, side


def test_reranking_follows_the_graph_and_leaves_distances_alone():
    rows, side = two_arcs(90)
    collection = imgmotif.Collection.from_descriptors(rows)
    plain = imgmotif.neighbors(collection, k=25)
    indices, distances = imgmotif.neighbors(collection, k=25, rerank=True)
    assert np.mean(side[indices] == side[:, None]) > np.mean(side[plain.indices] == side[:, None])
    np.testing.assert_allclose(distances, np.take_along_axis(distance.cdist(rows), indices, 1))


@pytest.mark.parametrize("one_graph", [True, False])
def test_an_outside_query_gains_as_a_member_does(monkeypatch, one_graph):
    if not one_graph:
        monkeypatch.setattr(ranker, "_MOST_FOR_ONE_GRAPH", 1000)
    rng, count = np.random.default_rng(0), 1200
    classes = np.arange(count + 40) % (count // 30)
    # Classes differ along many quiet directions, and their members along a few loud ones.
    signal = rng.normal(size=(count // 30, 40))[classes] + rng.normal(0, 0.4, (len(classes), 40))
    rows = np.hstack([signal, rng.normal(0, 6, (len(classes), 4))])
    collection, queries = map(imgmotif.Collection.from_descriptors, (rows[:count], rows[count:]))
    right = {}
    for rerank in (False, True):
        hits = imgmotif.search(queries, collection, top=25, rerank=rerank)
        right[rerank] = np.mean([classes[h.index] == classes[count + h.query.index] for h in hits])
    assert right[False] < 0.75
    assert right[True] > 0.9
