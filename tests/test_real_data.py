"""Checks on the public sets, in the folder that IMGMOTIF_DATA names. See docs/papers.md."""

import os
from pathlib import Path

import pytest
from PIL import Image, ImageOps

import imgmotif

DATA = Path(os.environ.get("IMGMOTIF_DATA", ""))
pytestmark = pytest.mark.skipif(
    not (os.environ.get("IMGMOTIF_DATA") and DATA.is_dir()), reason="IMGMOTIF_DATA names no folder"
)


def folder(name):
    if not (DATA / name).is_dir():
        pytest.skip(f"IMGMOTIF_DATA holds no {name}")
    return DATA / name


def share_found(paths, angle, scale, orientation):
    def edited(path):
        with Image.open(path) as image:
            turned = image.convert("L").rotate(angle, Image.Resampling.BICUBIC, expand=True)
        return ImageOps.scale(turned, scale)

    method = imgmotif.ESAX(orientation=orientation)
    hits = imgmotif.search(map(edited, paths), paths, top=1, method=method, threads=1)
    return sum(hit.path == paths[hit.query.index] for hit in hits) / len(paths)


@pytest.mark.parametrize(("angle", "scale"), [(37, 0.6), (200, 1.4)])
def test_a_turned_rescaled_silhouette_finds_its_original(angle, scale):
    # One of each class, since a class holds real copies.
    paths = [min(shapes.iterdir()) for shapes in sorted(folder("mpeg7").glob("*/"))]
    # Not all: a round or many-pointed shape has no major axis.
    assert share_found(paths, angle, scale, "any") >= 0.85
    assert share_found(paths, angle, scale, "upright") < 0.5


def pillow_decodes(path):
    try:
        with Image.open(path) as image:
            image.load()
    except OSError:
        return False
    return True


def test_every_format_sample_is_read_or_skipped_for_a_true_cause():
    root = folder("formats")
    collection = imgmotif.collect(root, threads=1)
    seen = {item.path for item in (*collection.items, *collection.skipped)}
    assert seen == {path for path in root.rglob("*") if path.is_file()}
    # All the samples are valid, so the only true cause is a kind that Pillow does not decode.
    for entry in collection.skipped:
        assert "Pillow cannot decode" in entry.reason, entry
        assert not pillow_decodes(entry.path), entry
