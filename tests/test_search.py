import numpy as np
import pytest
from PIL import Image

import imgmotif
from imgmotif import Collection, distance
from imgmotif.descriptors.registry import METHODS
from pictures import noisy, save_all, scene

IMAGES = [scene(seed) for seed in range(12)]
each_method = pytest.mark.parametrize("method", METHODS)


class MeanColour:
    size = 16
    measure = "manhattan"

    def describe(self, pixels):
        return np.broadcast_to(pixels.mean(axis=(0, 1)), 3)


@pytest.mark.parametrize("method", [*METHODS, MeanColour()])
def test_every_method_works_in_every_job(method):
    images = [*IMAGES, noisy(IMAGES[3], 0.5), IMAGES[5]]
    collection = imgmotif.collect(images, method=method)
    np.testing.assert_array_equal(imgmotif.describe(images, method=method), collection.descriptors)
    assert {hit.index for hit in imgmotif.search(images[3], collection, top=2)} == {3, 12}
    assert imgmotif.neighbors(collection, k=2).indices[[3, 13]].tolist() == [[3, 12], [13, 5]]
    assert any({5, 13} <= {m.index for m in motif} for motif in imgmotif.find_motifs(collection))


@each_method
def test_any_shape_of_image_is_described(method):
    rng = np.random.default_rng(0)
    shapes = [(1, 1), (2, 3), (8, 8), (1, 5000), (5000, 1, 3), (33, 71, 3), (3, 200_000)]
    images = [rng.integers(0, 256, shape, np.uint8) for shape in shapes]
    found = imgmotif.neighbors([*images, Image.new("RGB", (50, 50))], k=8, method=method)
    assert np.isfinite(found.distances).all()


@each_method
def test_a_radius_gives_exactly_the_images_within_it(method):
    collection = imgmotif.collect(IMAGES, method=method)
    rows = collection.descriptors
    apart = distance.cdist(rows[:1], rows, collection.measure)[0]
    radius = np.sort(apart)[5]
    hits = imgmotif.search(IMAGES[0], collection, radius=radius)
    assert {hit.index: hit.distance for hit in hits} == {
        index: value for index, value in enumerate(apart) if value <= radius
    }
    assert len(imgmotif.search(IMAGES[0], collection, radius=radius, top=2)) == 2


def test_one_mark_needs_no_list_and_odd_queries_are_named(tmp_path):
    paths = save_all(tmp_path, [scene(seed) for seed in range(4)])
    alone, listed = (
        imgmotif.search(paths[0], paths, relevant=r) for r in (str(paths[2]), paths[2:3])
    )
    assert alone.records() == listed.records()
    stored = imgmotif.Collection.from_descriptors(np.eye(20))
    with pytest.raises(ValueError, match="the query has 3 values, but each image has 20"):
        imgmotif.search(imgmotif.Collection.from_descriptors(np.eye(3)), stored, rerank=True)
    with pytest.raises(ValueError, match="holds no image"):
        imgmotif.search(imgmotif.collect([]), paths)


def test_many_queries_are_answered_in_turn(cli, tmp_path):
    paths = save_all(tmp_path / "pics", IMAGES)
    save_all(tmp_path / "asked", [IMAGES[7], IMAGES[2]])
    result = cli.json("search", "asked", "pics", "--top", "3")
    assert result["images"] == 12
    assert [match["rank"] for match in result["matches"]] == [1, 2, 3, 1, 2, 3]
    assert [match["path"] for match in result["matches"][::3]] == ["pics/007.png", "pics/002.png"]
    assert "10 matches for" in cli("search", paths[0], "pics").stdout


def test_a_bad_query_is_an_error(cli, tmp_path):
    (tmp_path / "q.jpg").write_text("words")
    assert "the query q.jpg: not an image" in cli("search", "q.jpg", ".", status=1).stderr


def test_an_unusable_measure_lists_the_usable_ones():
    with pytest.raises(ValueError, match="for mcm, must be one of manhattan, euclidean, canberra"):
        imgmotif.describe(IMAGES, method="mcm", measure="dtw")


def test_descriptors_made_elsewhere_are_searched():
    rows = np.random.default_rng(0).normal(size=(30, 8))
    collection = Collection.from_descriptors(rows, [f"{n}.png" for n in range(30)])
    hits = imgmotif.search(Collection.from_descriptors(rows[4:5] + 0.01), collection, top=1)
    assert hits[0].path.name == "4.png"
    with pytest.raises(ValueError, match="made elsewhere"):
        imgmotif.search(IMAGES[0], collection)
