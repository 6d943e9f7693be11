"""Results in notebooks, figures, pipelines and feedback."""

import base64
import io
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import imgmotif
from imgmotif import plot
from imgmotif.learn import Descriptors
from pictures import noisy, save_all, scene

matplotlib.use("agg")
LABELS = np.arange(12) % 3
IMAGES = [noisy(scene(label, (96, 72)), 6, seed) for seed, label in enumerate(LABELS)]


@pytest.mark.parametrize("job", [imgmotif.find_motifs, imgmotif.find_copies])
def test_results_are_galleries_and_records(job):
    result = job(IMAGES)
    assert result._repr_html_().count("<img ") == len(IMAGES)
    assert result[0]._repr_html_().count("<img ") == 4
    frame = pd.DataFrame(result.records())
    assert frame.groupby("rank")["index"].agg(lambda rows: len({*LABELS[rows]})).tolist() == [1] * 3


@pytest.mark.parametrize("draw", [plot.bands, plot.histograms, plot.profile, plot.scans])
def test_figures_follow_the_image(draw, tmp_path):
    drawn = []
    for image in (IMAGES[0], save_all(tmp_path, IMAGES[:1])[0], IMAGES[1]):
        figure = draw(image)
        figure.canvas.draw()
        drawn.append(bytes(figure.canvas.buffer_rgba()))
        plt.close(figure)
    assert drawn[0] == drawn[1] != drawn[2]


def test_the_transformer_is_cloned_and_searched_in_a_pipeline(tmp_path):
    paths = save_all(tmp_path, IMAGES)
    steps = Pipeline([("describe", Descriptors()), ("vote", KNeighborsClassifier(1))])
    methods = ["auto", "mcm", imgmotif.CQTWP(scales=1)]
    search = GridSearchCV(steps, {"describe__method": methods}, cv=2, error_score="raise")
    assert search.fit(paths, LABELS).best_score_ == 1
    transformer = clone(Descriptors("mcm")).set_output(transform="pandas")
    rows = transformer.fit_transform(pd.DataFrame({"path": paths}))
    np.testing.assert_array_equal(rows, imgmotif.describe(paths, method="mcm"))


def test_marks_pull_a_search_towards_what_is_wanted():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(centre, 0.4, (30, 2)) for centre in ([-1, 0], [1, 0])])
    collection, query = map(imgmotif.Collection.from_descriptors, (rows, np.zeros((1, 2))))
    first = imgmotif.search(query, collection, top=10)
    assert 2 <= sum(hit.index < 30 for hit in first) <= 8
    for wanted in (0, 1):
        marks = {
            "relevant": [hit for hit in first if hit.index // 30 == wanted],
            "irrelevant": [hit for hit in first if hit.index // 30 != wanted],
        }
        second = imgmotif.search(query, collection, top=20, **marks)
        assert {hit.index // 30 for hit in second} == {wanted}


@pytest.mark.parametrize("convert", [lambda v: v.astype("u2") * 16, lambda v: v.astype("f4") / 255])
def test_the_thumbnail_of_a_deep_picture_shows_it(tmp_path, convert):
    grey = np.asarray(scene(0).convert("L"))
    for name in ("a.tif", "b.tif"):
        Image.fromarray(convert(grey)).save(tmp_path / name)
    page = imgmotif.find_motifs(tmp_path)._repr_html_()
    shown = Image.open(io.BytesIO(base64.b64decode(re.search(r"base64,([^\"]+)", page)[1])))
    assert np.abs(np.asarray(shown.resize(grey.shape[::-1]), int) - grey).mean() < 8
