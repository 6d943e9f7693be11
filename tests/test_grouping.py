import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps

import imgmotif
from imgmotif import Collection, samples
from pictures import indices, noisy, save_all, scene, silhouette


def blobs(sizes, spreads, strays=0, seed=0):
    """Descriptors in 32 dimensions, and the members of each blob."""
    rng = np.random.default_rng(seed)
    parts = [
        rng.normal(size=32) + rng.normal(0, s, (n, 32)) for n, s in zip(sizes, spreads, strict=True)
    ]
    ends = np.cumsum([0, *sizes]).tolist()
    rows = np.vstack([*parts, rng.normal(size=(strays, 32))])
    return rows, [list(range(*span)) for span in itertools.pairwise(ends)]


def find(rows, **options):
    return imgmotif.find_motifs(Collection.from_descriptors(rows), **options)


def again(image, seed):
    return noisy(ImageOps.scale(image.crop((4, 3, image.width, image.height)), 0.9), 4, seed)


@pytest.mark.parametrize("seed", range(3))
def test_motifs_of_any_size_and_density_are_found_and_strays_left_out(seed):
    rows, truth = blobs([150, 60, 25, 12, 6, 3, 2], [0.4, 0.1, 0.35, 0.2, 0.3, 0.2, 0.15], 60, seed)
    motifs = find(rows)
    assert [motif.rank for motif in motifs] == list(range(1, 8))
    for motif, members in zip(motifs, truth, strict=True):
        found = {member.index for member in motif}
        assert found >= set(members)
        assert len(found) <= len(members) * 1.1
    assert len(find(rows, top=2)) == 2


@pytest.mark.parametrize("count", [3, 10, 50, 400])
def test_structureless_descriptors_give_next_to_nothing(count):
    rows = np.random.default_rng(count).normal(size=(count, 32))
    assert sum(map(len, find(rows))) <= count / 10


@pytest.mark.parametrize("scale", [1e-40, 1e60])
def test_the_unit_of_the_descriptors_does_not_matter(scale):
    rows, truth = blobs([70, 50, 30], [0.3] * 3)
    assert indices(find(rows * scale)) == truth


def test_the_smallest_collections():
    p, q = scene(0), silhouette(0)
    assert [len(imgmotif.find_motifs(images)) for images in ([], [p], [p, q])] == [0, 0, 0]
    assert indices(imgmotif.find_motifs([p, again(p, 0)])) == [[0, 1]]
    assert indices(imgmotif.find_motifs([p, scene(3), again(p, 0), scene(1), scene(2)])) == [[0, 2]]


@pytest.mark.parametrize("method", ["auto", "cqtwp", "qms"])
def test_fifty_images_in_pairs_are_25_motifs(method):
    images = [noisy(scene(seed), 1, copy) for seed in range(25) for copy in range(2)]
    assert (
        indices(imgmotif.find_motifs(images, method=method))
        == np.arange(50).reshape(25, 2).tolist()
    )


@pytest.mark.parametrize("method", ["auto", "cqtwp", "sax", "esax"])
@pytest.mark.parametrize("count", [2, 5, 30])
def test_a_collection_of_one_thing_is_one_motif(method, count):
    images = [noisy(scene(0), 1, copy) for copy in range(count)]
    assert indices(imgmotif.find_motifs(images, method=method)) == [list(range(count))]
    assert len(imgmotif.find_motifs([scene(0), scene(1)], method=method)) == 0


@pytest.mark.parametrize("jitter", [0, 0.002], ids=["equal", "nearly equal"])
def test_repeats_stay_with_their_motif_and_change_no_other(jitter):
    rows, truth = blobs([40, 30, 20, 15, 10], [0.3] * 5)
    repeated = np.repeat([0, 1, 45, 100], 50)
    extra = rows[repeated] + np.random.default_rng(1).normal(0, jitter, (200, 32))
    origin = np.r_[: len(rows), repeated]
    motifs = indices(find(np.vstack([rows, extra])))
    assert [sorted(set(origin[members])) for members in motifs] == truth
    assert sum(map(len, motifs)) == len(origin)


def test_twenty_thousand_equal_descriptors_are_one_motif():
    (motif,) = find(np.ones((20_000, 16)))
    assert len(motif) == 20_000


@given(st.integers(0, 99), st.integers(2, 300), st.sampled_from(["euclidean", "canberra"]))
def test_levels_nest_and_order_and_threads_change_nothing(seed, count, measure):
    rng = np.random.default_rng(seed)
    rows = sum(
        rng.normal(0, s, (n, 6))[rng.integers(0, n, count)]
        for n, s in ((3, 4), (12, 1.5), (999, 0.5))
    )
    names, order = [f"{n}.png" for n in range(count)], rng.permutation(count)

    def groups(chosen, **options):
        collection = Collection.from_descriptors(
            rows[chosen], [names[n] for n in chosen], measure=measure
        )
        return [
            [member.path for member in motif]
            for motif in imgmotif.find_motifs(collection, **options)
        ]

    levels = [
        groups(range(count), grouping=level, threads=1) for level in ("tight", "normal", "loose")
    ]
    for inner, outer in itertools.pairwise(levels):
        assert all(any(set(small) <= set(large) for large in outer) for small in inner)
    assert groups(order, threads=3) == levels[1]


def test_the_vector_level_changes_no_motif(level):
    images = [noisy(scene(seed // 4, (96, 72)), 6, seed) for seed in range(120)]
    found = imgmotif.find_motifs(images).records()
    imgmotif.set_vector_level(imgmotif.vector_levels()[0])
    assert found == imgmotif.find_motifs(images).records() != []


def test_loose_joins_kinds_that_normal_keeps_apart():
    rng = np.random.default_rng(0)
    kinds = rng.normal(size=(4, 32)).repeat(3, axis=0) + rng.normal(0, 0.4, (12, 32))
    rows = kinds.repeat(8, axis=0) + rng.normal(0, 0.12, (96, 32))
    assert indices(find(rows)) == np.arange(96).reshape(12, 8).tolist()
    assert indices(find(rows, grouping="loose")) == np.arange(96).reshape(4, 24).tolist()


def test_the_representative_is_the_medoid():
    rows, _ = blobs([30, 20], [0.3, 0.3])
    medoid = imgmotif.distance.cdist(rows[:30]).sum(axis=1).argmin()
    assert find(rows)[0].representative.index == medoid


def test_names_change_nothing(tmp_path):
    images = [noisy(scene(seed), 2, copy) for seed in range(4) for copy in range(3)]

    def contents(folder, ordered):
        save_all(tmp_path / folder, ordered)
        motifs = imgmotif.find_motifs(tmp_path / folder, method="sax")
        return [[member.path.read_bytes() for member in motif] for motif in motifs]

    assert contents("a", images) == contents("b", images[::-1])


def test_the_demos_motifs_are_its_signs():
    names, images = zip(*samples.carvings(), strict=True)
    truth = [[n for n, name in enumerate(names) if name == sign] for sign in dict.fromkeys(names)]
    assert indices(imgmotif.find_motifs(images)) == truth
