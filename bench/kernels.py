"""Each kernel's speed beside its fastest peer, on one thread, through the Python API."""

from __future__ import annotations

import argparse
import string
from collections.abc import Iterator

import cv2
import faiss
import numpy as np
import pyts.approximation
import pyts.preprocessing
import rapidfuzz
import scipy.fft
import scipy.spatial
from dtaidistance import dtw
from sklearn.pipeline import make_pipeline
from tslearn.metrics import lcss

import imgmotif
import reference
from imgmotif import distance, peano, sax, wavelet
from imgmotif.runtime import Job
from timing import Race, run

rng = np.random.default_rng(0)


def opencv_bands(image):
    leaves = []
    for tree in (0, 1):
        bands = [image]
        for scale in (1, 2):
            pair = reference.spread_filters(tree, scale)[:, ::-1].astype(np.float32)
            reach = pair.shape[1] - 1
            padded = [cv2.copyMakeBorder(b, reach, 0, reach, 0, cv2.BORDER_WRAP) for b in bands]
            bands = [
                cv2.sepFilter2D(band, -1, across, down, anchor=(reach, reach))[reach:, reach:]
                for band in padded
                for down in pair
                for across in pair
            ]
        leaves.append(bands)
    return leaves


def wavelet_races() -> Iterator[Race]:
    image = rng.uniform(0, 255, (256, 384)).astype(np.float32)
    np.testing.assert_allclose(opencv_bands(image), wavelet.cqtwp(image).bands, atol=2e-3)
    yield Race(
        "CQTWP, 384 × 256",
        "OpenCV `sepFilter2D`",
        lambda: opencv_bands(image),
        lambda threads: wavelet.cqtwp(image, threads=threads),
        6,
    )

    impulse = np.zeros(image.shape)
    impulse[0, 0] = 1
    responses = scipy.fft.rfft2(reference.cqtwp(impulse, 2).astype(np.float32))

    def by_fft():
        spectrum = scipy.fft.rfft2(image)
        bands = (scipy.fft.irfft2(spectrum * r, image.shape) for tree in responses for r in tree)
        return np.array([reference.moments(band.ravel()) for band in bands])

    np.testing.assert_allclose(by_fft(), wavelet.features(image).reshape(32, 5), 1e-3, 1e-3)
    yield Race(
        "Its 160 features",
        "SciPy FFT",
        by_fft,
        lambda threads: wavelet.features(image, threads=threads),
        8,
    )


def distance_races() -> Iterator[Race]:
    a, b = rng.normal(size=(2, 1500, 160))
    yield Race(
        "Canberra, 1,500 × 1,500",
        "SciPy `cdist`",
        lambda: scipy.spatial.distance.cdist(a, b, "canberra"),
        lambda threads: distance.cdist(a, b, "canberra", threads=threads),
        5,
    )
    points = rng.normal(size=(10_000, 160)).astype(np.float32)
    yield Race(
        "Euclidean, 10 nearest of 10,000",
        "faiss `knn`",
        lambda: faiss.knn(points, points, 11),
        lambda threads: distance.nearest(points, k=10, threads=threads),
        1.5,
    )
    yield Race(
        "DTW, all pairs of 256",
        "dtaidistance",
        lambda: dtw.distance_matrix_fast(a[:64], parallel=False),
        lambda threads: distance.cdist(a[:256], measure="dtw", threads=threads),
        20,
        64 * 63 / (256 * 255),
    )
    yield Race(
        "LCSS, 256 × 256",
        "tslearn",
        lambda: [lcss(a[0], other, eps=0.25) for other in b[:256]],
        lambda threads: distance.cdist(a[:256], b[:256], "lcss", epsilon=0.25, threads=threads),
        300,
        1 / 256,
    )
    for length, target in ((160, 2), (48, 1)):
        letters = rng.choice(list(string.ascii_lowercase[:10]), (2, 1000, length))
        left, right = (["".join(word) for word in side] for side in letters)
        yield Race(
            f"Edit distance, 1,000 × 1,000, length {length}",
            "RapidFuzz `cdist`",
            lambda left=left, right=right: rapidfuzz.process.cdist(
                left, right, scorer=rapidfuzz.distance.Levenshtein.distance
            ),
            lambda threads, left=left, right=right: distance.cdist(
                left, right, "edit", threads=threads
            ),
            target,
        )


def symbol_races() -> Iterator[Race]:
    series = rng.normal(size=(20_000, 128)).cumsum(axis=1)
    steps = make_pipeline(
        pyts.preprocessing.StandardScaler(),
        pyts.approximation.PiecewiseAggregateApproximation(8),
        pyts.approximation.SymbolicAggregateApproximation(10, "normal", alphabet="ordinal"),
    )
    np.testing.assert_array_equal(steps.fit_transform(series), sax.sax(series))
    yield Race(
        "SAX, 20,000 series of 128",
        "pyts",
        lambda: steps.fit_transform(series),
        lambda threads: sax.sax(series, threads=threads),
        10,
    )
    images = list(rng.integers(0, 256, (400, 256, 384, 3), np.uint8))
    for name, peer, ours in (("QMS", reference.qms, peano.qms), ("MCM", reference.mcm, peano.mcm)):
        np.testing.assert_array_equal(peer(images[0]), ours(images[0]))
        yield Race(
            f"{name}, describing 400 of 384 × 256",
            "NumPy",
            lambda peer=peer: [peer(image) for image in images],
            lambda threads, ours=ours: list(Job(threads).map(ours, images, batch=32)),
            10,
        )
    codes = rng.integers(0, 12, (2, 2000, 341), np.uint8)
    quadrant = distance.Measure("quadrant", credits=(4,) * 5)
    yield Race(
        "QMS, matching 2,000 × 2,000",
        "NumPy",
        lambda: reference.qms_distances(*codes, quadrant.credits),
        lambda threads: distance.cdist(*codes, quadrant, threads=threads),
        10,
    )
    a, b = rng.random((2, 2000, 108), np.float32)
    yield Race(
        "MCM, matching 2,000 × 2,000",
        "NumPy",
        lambda: [np.abs(b - row).sum(axis=1) for row in a],
        lambda threads: distance.cdist(a, b, "manhattan", threads=threads),
        10,
    )


GROUPS = {"wavelet": wavelet_races, "distance": distance_races, "symbols": symbol_races}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GROUPS)
    parser.add_argument("--level", choices=imgmotif.vector_levels(), help="vector instructions")
    parser.add_argument("--seconds", type=float, default=3, help="to spend on each row")
    args = parser.parse_args()
    imgmotif.set_vector_level(args.level or imgmotif.vector_level())
    cv2.setNumThreads(1)
    chosen = [group for name, group in GROUPS.items() if args.only in (None, name)]
    run((race for group in chosen for race in group()), args.seconds)
