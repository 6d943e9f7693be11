import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import imgmotif
from imgmotif import scoring
from imgmotif.pixels.distortion import distort
from pictures import noisy, save_all, scene


@pytest.fixture
def labelled(tmp_path):
    for seed in range(3):
        save_all(tmp_path / "set" / f"c{seed}", [noisy(scene(seed), 1, n) for n in range(4)])
    return tmp_path / "set"


def test_ranking_scores():
    relevant = np.array([1, 0, 1, 1, 0, 0, 1, 0], bool)
    precision, recall, average, *curve = scoring.ranking_scores(relevant, 3)
    assert (precision, recall) == (2 / 3, 2 / 4)
    assert average == pytest.approx(average_precision_score(relevant, -np.arange(8)))
    assert curve == [1] * 5 + [3 / 4] * 10 + [4 / 7] * 5


def test_group_scores_match_each_class_with_its_best_group():
    classes = np.array([0, 0, 0, 0, 1, 1, -1, -1])
    groups = [np.array([0, 1, 2, 6]), np.array([3, 7])]
    assert scoring.group_scores(groups, classes) == (3 / 6, 3 / 4, 0.6)


def test_pooled_recall():
    first, second = np.array([[1, 2, 3, 9]]), np.array([[1, 3, 8, 2]])
    assert scoring.pooled_recalls([first, second], 2).tolist() == [[1], [2 / 3]]


def test_lda_error_is_cross_validated():
    rng = np.random.default_rng(0)
    classes, noise = np.arange(60) % 2, rng.normal(size=(60, 100))
    assert scoring.discriminate(noise, classes)[0] > 0.3
    assert scoring.discriminate(noise[:, :5] + 9 * classes[:, None], classes)[0] == 0


@pytest.mark.parametrize(("kind", "decibels"), [("gaussian", 20), ("salt-pepper", 13)])
def test_noise_has_the_papers_strength(kind, decibels):
    pixels = np.asarray(scene(0))
    error = np.mean((distort(pixels, kind) - pixels.astype(float)) ** 2)
    assert 10 * np.log10(255**2 / error) == pytest.approx(decibels, abs=1)


def test_clear_classes_score_full_marks_and_a_wrong_label_does_not(labelled):
    (row,) = imgmotif.evaluate(labelled, methods="cqtwp")
    assert (row.precision_at_k, row.mean_average_precision, row.correct_rate) == (1, 1, 1)
    assert (row.f_measure, row.lda_error) == (1, 0)
    (labelled / "c0" / "000.png").rename(labelled / "c1" / "stray.png")
    (row,) = imgmotif.evaluate(labelled, methods="cqtwp", k=4)
    assert row.precision_at_k == pytest.approx((3 * 3 / 4 + 1 / 4 + 8) / 12)


def test_the_command_crosses_methods_measures_and_distortions(cli, labelled):
    options = ["--method", "mcm,qms,esax", "--measure", "canberra", "--measure", "dtw"]
    rows = cli.json("evaluate", labelled, *options, "--distortion", "none,blur", "-p", "strata=3")
    assert [(r["distortion"], r["method"], r["measure"]) for r in rows["scores"]] == [
        (kind, *choice)
        for kind in ("none", "blur")
        for choice in (("mcm", "canberra"), ("qms(strata=3)", "quadrant"), ("esax", "dtw"))
    ]
    assert all(0 < row["pooled_recall"] <= 1 for row in rows["scores"])
    assert "LDA error" in cli("evaluate", labelled, "--method", "mcm").stdout
    assert "2 or more classes" in cli("evaluate", labelled / "c0", status=1).stderr
