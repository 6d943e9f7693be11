import csv
import io
import json
import os

import pytest

import imgmotif
from pictures import noisy, save_all, scene

HOSTILE = [
    "😀語.png", "q\"u'o,t;e.png", "[red]#<b>.png", "=1+1.png", "new\nline.png", "\x1b[2J.png",
    os.fsdecode(b"caf\xe9.png"),
]  # fmt: skip


@pytest.fixture
def pairs(tmp_path):
    images = [noisy(scene(seed), 1, copy) for seed in range(3) for copy in range(2)]
    return save_all(tmp_path / "pics", images)


def test_find_gives_the_documented_json(cli, pairs):
    pairs[0].with_name("notes.jpg").write_text("words")
    result = cli.json("find", "pics")
    assert result["images"] == 6
    assert result["skipped"] == [{"path": "pics/notes.jpg", "reason": "not an image"}]
    for rank, group in enumerate(result["groups"], 1):
        assert group["rank"] == rank
        assert group["members"][0] == {"path": group["representative"], "distance": 0}
    assert result["groups"]


def test_parameters_reach_the_method_and_its_measure(cli, pairs):
    options = ["--method", "cqtwp", "--measure", "dtw", "-p", "window=4", "-p", "nodes=best"]
    settings = cli.json("find", "pics", *options, "-p", "size=none")["settings"]
    assert (settings["window"], settings["nodes"], settings["size"]) == (4, "best", None)


def test_names_stay_text_in_every_format(cli, tmp_path):
    for name in HOSTILE:
        scene(0).save(tmp_path / name)
    members = cli.json("find", ".")["groups"][0]["members"]
    assert sorted(member["path"] for member in members) == sorted(HOSTILE)

    rows = csv.DictReader(io.StringIO(cli("find", ".", "--format", "csv").stdout))
    expected = {*HOSTILE[:3], "./=1+1.png", *HOSTILE[4:6], r"caf\xe9.png"}
    assert {row["path"] for row in rows} == expected

    table = cli("find", ".").stdout
    assert "\x1b" not in table
    assert all(name in table for name in (*HOSTILE[:4], r"new\nline.png", r"caf\xe9.png"))


def test_output_replaces_a_result_but_never_an_image(cli, pairs, tmp_path):
    for _ in range(2):
        assert cli("find", "pics", "--output", "out.json").stdout == ""
    assert json.loads((tmp_path / "out.json").read_text())["images"] == 6
    before = pairs[0].read_bytes()
    assert "will not overwrite" in cli("find", "pics", "--output", pairs[0], status=2).stderr
    assert pairs[0].read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing"], 1, "missing: No such file"),
        (["pics", "--output", "missing/out.csv"], 1, "missing: No such folder"),
        ([""], 2, "a path must not be empty"),
        ([], 2, "at least one file or folder"),
        (["pics", "--top", "0"], 2, "top must be a whole number of at least 1, not 0"),
        (["pics", "--radius", "nan"], 2, "radius must be"),
        (["pics", "--method", "sift"], 2, "not 'sift'"),
        (["pics", "--method", "cqtwp", "-p", "scale=3"], 2, "one of scales, nodes"),
        (["pics", "--method", "cqtwp", "-p", "scales=many"], 2, "not 'many'"),
        (["pics", "--format", "xml"], 2, "xml"),
    ],
)
def test_mistakes_get_a_message_and_the_right_status(cli, pairs, arguments, status, message):
    done = cli("find", *arguments, status=status)
    assert message in done.stderr
    assert done.stdout == ""


def test_an_empty_folder_is_a_plain_empty_result(cli):
    result = cli.json("find", ".")
    assert (result["images"], result["groups"], result["skipped"]) == (0, [], [])


def test_info_names_the_vector_level(cli):
    assert f"Vector instructions: {imgmotif.vector_level()} " in cli("info").stdout
