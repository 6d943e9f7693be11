"""Whatever goes wrong, an index keeps what it stored, and says what happened."""

import multiprocessing
import random
import resource
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import imgmotif
from imgmotif.index import updating
from pictures import save_all, scene

COUNT = 120
PROCESSES = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    save_all(folder, [scene(seed, (96, 72)) for seed in range(COUNT)], ".jpg")
    return folder


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "_COMMIT_SECONDS", 0)
    return tmp_path / "photos.imx"


def assert_whole(path, photos):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    index = imgmotif.Index(path)
    assert not imgmotif.find_motifs(index).notes
    np.testing.assert_array_equal(imgmotif.describe(index), imgmotif.describe(photos))


def test_killed_at_random_points_it_resumes(path, photos):
    rng, stored = random.Random(0), 0
    for _ in range(8):
        started = PROCESSES.Event()

        def build(started=started):
            imgmotif.Index(path).add(
                photos, progress=lambda stage, *_: stage == "Describing" and started.set()
            )
            started.set()

        writer = PROCESSES.Process(target=build)
        writer.start()
        assert started.wait(60)
        time.sleep(rng.uniform(0, 0.02))
        writer.kill()
        writer.join()
        assert len(imgmotif.Index(path)) >= stored
        stored = len(imgmotif.Index(path))
    assert imgmotif.Index(path).update().described == COUNT - stored
    assert_whole(path, photos)


def test_an_interruption_keeps_what_was_done(tmp_path, photos):
    def interrupt(stage, done, total):
        if done == 50:
            raise KeyboardInterrupt

    index = imgmotif.Index(tmp_path / "photos.imx")
    with pytest.raises(KeyboardInterrupt):
        index.add(photos, progress=interrupt)
    assert index.update().described == COUNT - 49


def test_a_full_disk_is_named_and_loses_nothing(path, photos):
    index = imgmotif.Index(path)
    index.add(sorted(photos.iterdir())[:10])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 200_000, limits[1]))
    try:
        with pytest.raises(imgmotif.IndexFileError, match="disk is full"):
            index.add(photos)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert 10 <= len(index) < COUNT
    index.update()
    assert_whole(path, photos)


def test_two_writers(path, photos):
    files = sorted(photos.iterdir())
    writers = [
        PROCESSES.Process(target=lambda part: imgmotif.Index(path).add(part), args=[part])
        for part in (files[:80], files[40:])
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0]
    assert_whole(path, photos)


def test_a_reader_during_a_write_sees_whole_entries(path, photos):
    index, files = imgmotif.Index(path), sorted(photos.iterdir())
    index.add(files[0])
    expected = dict(zip(files, imgmotif.describe(files), strict=True))
    with ThreadPoolExecutor(1) as pool:
        writing, seen = pool.submit(index.add, photos), 0
        while seen < COUNT:
            if writing.done():
                writing.result()
            read = imgmotif.collect(index)
            assert len(read) >= seen
            seen = len(read)
            np.testing.assert_array_equal(read.descriptors, [expected[i.path] for i in read.items])


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


def run_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (cut_short, "damaged or cut short"),
        (lambda path: path.write_text("my thesis\n" * 500), "not an imgmotif index"),
        (lambda path: path.write_text("x"), "not an imgmotif index"),
        (run_sql("PRAGMA application_id = 0"), "not an imgmotif index"),
        (run_sql("PRAGMA user_version = 2"), "has format 2"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_as_it_was(cli, path, photos, spoil, cause):
    imgmotif.Index(path).add(sorted(photos.iterdir())[:10])
    spoil(path)
    before = path.read_bytes()
    assert cause in cli("index", path, photos, status=1).stderr
    with pytest.raises(imgmotif.IndexFileError, match=cause):
        imgmotif.find_motifs(imgmotif.Index(path))
    assert path.read_bytes() == before
