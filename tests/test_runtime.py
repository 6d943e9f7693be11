import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import imgmotif
from imgmotif import _core, distance
from imgmotif.runtime import thread_count
from pictures import scene


def test_a_fork_after_a_parallel_call_finishes_with_no_main_guard():
    script = """
import multiprocessing, numpy as np, imgmotif
def work(seed):
    rows = np.random.default_rng(seed).random((300, 40))
    imgmotif.describe([rows] * 4, threads=2)
    return imgmotif.distance.cdist(rows, threads=2).sum()
first = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(work, [0, 0]) == [first, first]
assert work(0) == first
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


@pytest.mark.parametrize("shape", [(20_000, 400), (2, 2_000_000)], ids=["many pairs", "one pair"])
def test_ctrl_c_stops_a_search_that_would_take_many_minutes(shape):
    rows = np.random.default_rng(0).random(shape, np.float32)
    # The timer can fire only because the core has released the GIL.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        distance.nearest(rows, measure="dtw", threads=2)


def test_a_stream_of_images_is_not_held_in_memory():
    alive, most = weakref.WeakValueDictionary(), []

    def stream():
        for number in range(300):
            alive[number] = image = np.asarray(scene(number % 3, (40, 30))).copy()
            most.append(len(alive))
            yield image

    assert len(imgmotif.collect(stream(), threads=2)) == 300
    assert max(most) < 16


@pytest.mark.skipif(not _core.has_openmp(), reason="a serial build")
def test_threadpoolctl_sets_the_default_thread_count():
    with threadpool_limits(3, "openmp"):
        assert thread_count(None) == 3


def test_importing_loads_no_heavy_library():
    heavy = {"scipy", "typer", "rich", "faiss", "jinja2", "sklearn", "matplotlib", "dask"}
    script = f"import sys, imgmotif; sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_unknown_vector_level_is_refused():
    with pytest.raises(ValueError, match="not 'mmx'"):
        imgmotif.set_vector_level("mmx")
