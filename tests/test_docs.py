"""The manual's examples run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from imgmotif.samples import draw_collection
from pictures import save_all, scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    return re.findall(r"^imgmotif (.*)", "".join(blocks(page, "sh")), re.M)


@pytest.fixture
def folder(tmp_path):
    """Holds every file and folder that the examples name."""
    (tmp_path / "scans").mkdir()
    draw_collection(tmp_path / "scans")
    scans = sorted((tmp_path / "scans").iterdir())
    Image.open(scans[0]).save(tmp_path / "seal.png")
    for path in scans:
        kind = tmp_path / "labelled" / path.stem.split("-")[-1]
        kind.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, kind)
    save_all(tmp_path / "sheets", [Image.open(path) for path in scans[:4]])
    save_all(tmp_path / "train", [scene(seed) for seed in range(4)])
    save_all(tmp_path / "test", [scene(seed) for seed in range(3, 6)])
    return tmp_path


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_commands(page, cli, folder):
    for command in commands(page):
        cli(*shlex.split(command, comments=True))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python(page, folder):
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
