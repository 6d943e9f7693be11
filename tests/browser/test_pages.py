"""Reports and the server, in Chromium. Set IMGMOTIF_SCREENSHOTS to a folder to see them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import imgmotif
from pictures import noisy, save_all, scene, silhouette

NAMES = ["<img src=x onerror=alert(1)>", '"><script>alert(1)<', "{{ 7 * 7 }}' 図🙂 #1", "long" * 50]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, request):
    page, problems = browser.new_page(viewport={"width": 1100, "height": 760}), []
    page.on("dialog", problems.append)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Security" in message.text and problems.append(message))
    yield page
    if folder := os.environ.get("IMGMOTIF_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()
    assert not problems


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for kind in range(4):
        image = scene(kind, (256, 192))
        edits = [image, image.crop((30, 20, 230, 170)), image.rotate(180), noisy(image, 8)]
        for name, edited in zip(NAMES, edits, strict=True):
            (folder / f"kind{kind}").mkdir(exist_ok=True)
            edited.save(folder / f"kind{kind}" / f"{name}.png")
    (folder / "kind0" / "<i>cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    return folder


def assert_well_drawn(page):
    broken = """Promise.all([...document.images].map(
        image => { image.loading = "eager"; return image.decode().then(() => 0, () => 1); }))"""
    assert not any(page.evaluate(broken))
    size = page.viewport_size
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.set_viewport_size(size)


@pytest.mark.parametrize("command", ["find", "copies", "search", "evaluate"])
def test_a_report_stands_alone_and_shows_names_as_text(cli, page, photos, tmp_path, command):
    query = [photos / "kind1" / f"{NAMES[0]}.png"] * (command == "search")
    cli(command, *query, photos, "--report", "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert_well_drawn(page)
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.get_by_text("Skipped (1)").press("Enter")
    expect(page.get_by_text("<i>cut.png")).to_be_visible()
    if command == "evaluate":
        assert page.locator("svg polyline").count() >= 6
        assert page.locator("svg circle").count() >= 16
    else:
        for name in NAMES:
            expect(page.get_by_text(name).first).to_be_visible()
    if command == "copies":
        expect(page.get_by_text("cropped to")).to_have_count(4)
        assert page.locator(".inset polygon").count() >= 4
    page.evaluate("scrollTo(0, 0)")


def test_objects_are_boxed_on_their_sheet_in_either_theme(page, tmp_path):
    sheet = Image.new("L", (800, 400))
    for at in range(8):
        sheet.paste(silhouette(at % 2, 160).rotate(40 * at), (at % 4 * 200, at // 4 * 200))
    imgmotif.find_motifs([sheet], objects=True).save_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".inset polygon")).to_have_count(8)
    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(brightness) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) < 60


def test_a_report_says_what_it_left_out(page, tmp_path):
    save_all(tmp_path / "in", [scene(0, (48, 36))] * 1600)
    imgmotif.find_motifs(tmp_path / "in").save_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    shown = page.locator(".card").count()
    expect(page.get_by_text(f"{1600 - shown:,} more not shown")).to_be_visible()


def test_the_demo_ends_with_a_report(cli, page, tmp_path):
    groups = cli.json("demo")["groups"]
    page.goto((tmp_path / "imgmotif-demo" / "report.html").as_uri())
    assert page.locator("section").count() == len(groups) >= 4


@pytest.fixture(scope="module")
def address(photos):
    command = [sys.executable, "-m", "imgmotif", "serve", photos, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))
        server.terminate()


def test_browsing_and_marking_by_keyboard(page, address):
    page.goto(address)
    expect(page.locator("section")).to_have_count(4)
    page.get_by_role("link", name="Copies").press("Enter")
    expect(page.get_by_text("cropped to")).to_have_count(4)
    page.locator("a.picture").first.press("Enter")
    page.wait_for_url("**/search?*")
    expect(page.locator(".card")).to_have_count(16)
    assert_well_drawn(page)
    last = page.get_by_role("button", name="Right").last.get_attribute("id")
    page.locator(f"#{last}").press("Enter")
    expect(page.get_by_text("1 marked right")).to_be_visible()
    expect(page.locator(f"#{last}")).to_be_focused()
    assert page.get_by_role("button", name="Right").last.get_attribute("id") != last


def test_an_upload_is_searched_and_sliders_rank_again(page, address, tmp_path):
    page.goto(address)
    page.locator("#upload").set_input_files(save_all(tmp_path, [scene(2, (256, 192))], ".jpg")[0])
    page.wait_for_url("**/search?*")
    assert "kind2" in page.locator("figcaption").nth(1).get_attribute("title")
    page.get_by_label("Method").select_option("qms")
    page.wait_for_url("**method=qms*")
    slider = page.locator("#credit-1")
    before = page.locator("#results").inner_text()
    slider.fill("0")
    page.wait_for_url("**credits=0*")
    assert page.locator("#results").inner_text() != before


def test_a_dropped_file_that_is_no_image_is_explained(page, address):
    page.goto(address)
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["words"], "notes.txt"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("the upload")
