"""What the server gives, and what it refuses."""

import io

import pytest
from PIL import Image
from starlette.testclient import TestClient

from imgmotif.server import web
from imgmotif.server.library import Library
from pictures import save_all, scene

RAW = {"content-type": "application/octet-stream"}


@pytest.fixture
def client(tmp_path):
    save_all(tmp_path, [scene(seed // 2) for seed in range(6)])
    (tmp_path / "secret.txt").write_text("secret")
    return TestClient(web.application(Library(tmp_path, {}, {})), "http://127.0.0.1")


def test_it_listens_on_loopback_only():
    with web.listen(0) as first:
        assert first.getsockname()[0] == "127.0.0.1"
        with pytest.raises(OSError, match="--port"):
            web.listen(first.getsockname()[1])


def test_upright_holds_when_the_method_is_switched(tmp_path):
    save_all(tmp_path, [scene(0), scene(1)])
    library = Library(tmp_path, {"orientation": "upright"}, {})
    assert library.collection("esax").method.orientation == "upright"


def test_other_host_names_are_refused(client):
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"host": "pages.example"}).status_code == 400


def test_only_images_are_served_and_only_by_number(client):
    assert Image.open(io.BytesIO(client.get("/image/5").content)).format == "JPEG"
    for path in ("/image/6", "/image/-1", "/image/secret.txt", "/secret.txt", "/search?image=-1"):
        assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    "query", ["?method=sift", "?grouping=huge", "?group=9", "search?image=0&method=qms&credits=nan"]
)
def test_bad_values_are_named(client, query):
    response = client.get(f"/{query}")
    assert response.status_code == 400
    assert query.rpartition("=")[2] in response.text


def test_uploads_are_limited_and_checked(client, monkeypatch):
    monkeypatch.setattr(web, "MOST_UPLOADED_BYTES", 1000)
    assert client.post("/upload", content=bytes(1001), headers=RAW).status_code == 413
    assert client.post("/upload", content=b"words", headers=RAW).status_code == 400
    assert client.post("/upload", content=b"words").status_code == 415
