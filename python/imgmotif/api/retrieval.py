"""Which images are most like a given one."""

from __future__ import annotations

from typing import Unpack

from imgmotif import checks
from imgmotif.api.describing import Options, Run
from imgmotif.descriptors.collection import Collection
from imgmotif.distance import Neighbors
from imgmotif.files import Images
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.neighbours import item_neighbours, point_neighbours


def neighbors(
    images: Images | Collection, *, k: int | None = None, **options: Unpack[Options]
) -> Neighbors:
    """Indices and distances, both (n, k), of each image's neighbours, with itself first.

    Rows and indices follow the order of `describe`. By default k is 10, or n if that is less.
    """
    run = Run(**options)
    if k is not None:
        checks.whole_number("k", k, 1)
    collection = run.collect(images, in_order=True)
    if k is None or len(collection) == 0:
        k = k or min(10, len(collection))
    else:
        checks.whole_number("k", k, 1, len(collection))
    distinct = Distinct.of(collection)
    return item_neighbours(distinct, point_neighbours(distinct, collection.measure, k, run.job), k)
