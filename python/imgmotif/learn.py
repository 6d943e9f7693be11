"""The descriptors as a scikit-learn transformer."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from imgmotif import extras
from imgmotif.api.describing import Run, describe
from imgmotif.arrays import Array
from imgmotif.descriptors.method import Method
from imgmotif.descriptors.registry import name_of
from imgmotif.files import is_single

extras.require("learn", "imgmotif.learn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402


class Descriptors(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns paths, Pillow images or arrays into one row each. There is nothing to fit."""

    def __init__(
        self,
        method: str | Method = "auto",
        *,
        orientation: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.method, self.orientation, self.threads = method, orientation, threads

    def fit(self, images: Any, y: object = None) -> Self:
        self.method_ = Run(method=self.method, orientation=self.orientation).describer([]).method
        return self

    def transform(self, images: Any) -> Array:
        # A data frame's column of paths comes as a table with one column.
        if getattr(images, "ndim", 0) == 2 and images.shape[1] == 1:
            images = np.asarray(images)[:, 0]
        if is_single(images):
            raise TypeError("images must be a list with an entry for each row, not one image")
        listed = list(images)
        rows = describe(
            listed, method=self.method, orientation=self.orientation, threads=self.threads
        )
        if len(rows) != len(listed):
            raise ValueError(
                f"{len(listed)} entries hold {len(rows)} images; give one image in each"
            )
        return rows

    def get_feature_names_out(self, input_features: object = None) -> Array:
        method = self.fit(()).method_
        length = np.size(method.describe(np.zeros((16, 16, 3), np.uint8)))
        return np.array([f"{name_of(method)}{number}" for number in range(length)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
