import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageOps, ImageSequence

import imgmotif
from imgmotif.files import Source
from imgmotif.pixels import formats
from imgmotif.pixels.loader import Loader
from pictures import noisy, save_all, scene, silhouette

P = scene(0)
GREY = np.asarray(P.convert("L"))


def load(content, **options):
    source = Source(str(content) if isinstance(content, os.PathLike) else content, 0)
    (result,) = Loader(**options).load(source)
    return result


def saved(image, path, **options):
    image.save(path, **options)
    return path


DEPTHS = {
    "16-bit": GREY.astype("<u2") * 257,
    "16-bit big-endian": (GREY.astype("u2") * 257).astype(">u2"),
    "12 bits in 16": GREY.astype("u2") * 16,
    "12 bits, full scale": (GREY * (4095 / 255)).round().astype("u2"),
    "8 bits in 16": GREY.astype("u2"),
    "8 bits in 32": GREY.astype("i4"),
    "32-bit": GREY.astype("i4") << 23,
    "float to 1": GREY.astype("f4") / 255,
    "float to 255": GREY.astype("f4"),
}


@pytest.mark.parametrize("values", DEPTHS.values(), ids=DEPTHS)
def test_any_depth_is_the_same_picture(tmp_path, values):
    path = saved(Image.fromarray(values), tmp_path / "p.tif")
    np.testing.assert_array_equal(load(path).pixels, GREY)
    np.testing.assert_array_equal(load(values).pixels, GREY)


def chunk(content):
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))


def png(width, height, depth=8, colour=0, rows=b""):
    header = b"IHDR" + struct.pack(">II5B", width, height, depth, colour, 0, 0, 0)
    parts = (header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


@pytest.mark.parametrize("gain", [1, 4, 16, 64, 257])
def test_colour_of_any_depth_in_16_bits_is_the_same_picture(tmp_path, gain):
    values = np.asarray(P, "u2") * gain
    rows = b"".join(b"\0" + row.tobytes() for row in values.astype(">u2"))
    (tmp_path / "p.png").write_bytes(png(*P.size, 16, 2, rows))
    for number, options in enumerate([{}, {"byteorder": ">"}, {"compression": "zlib"}]):
        tifffile.imwrite(
            tmp_path / f"{number}.tif", np.stack([values] * 2), photometric="rgb", **options
        )
    planes = values.transpose(2, 0, 1)
    tifffile.imwrite(tmp_path / "planes.tif", planes, photometric="rgb", planarconfig="separate")
    pages = [page for path in tmp_path.iterdir() for page in Loader().load(Source(str(path)))]
    assert len(pages) == 8
    for page in pages:
        np.testing.assert_array_equal(page.pixels, P, page.item.label)


def test_a_dark_16_bit_picture_stays_dark(tmp_path):
    path = saved(Image.fromarray((GREY // 8).astype("u2") * 257), tmp_path / "p.png")
    np.testing.assert_array_equal(load(path).pixels, GREY // 8)


@pytest.mark.parametrize(
    ("mode", "error"),
    [("L", 0), ("LA", 0), ("RGBA", 0), ("CMYK", 0), ("LAB", 2), ("P", 16), ("1", 127)],
)
def test_any_mode_is_the_same_picture(tmp_path, mode, error):
    pixels = load(saved(P.convert(mode), tmp_path / "p.tif")).pixels
    grey = np.asarray(Image.fromarray(pixels).convert("L"))
    assert np.abs(grey.astype(int) - GREY).mean() <= error


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_a_transparent_background_is_seen(tmp_path, ink):
    alpha = np.asarray(silhouette(0, 144))
    for hidden in (np.full((144, 144, 3), ink, np.uint8), np.asarray(P)[:, :144]):
        colour = np.where(alpha[..., None], np.uint8(ink), hidden)
        path = saved(Image.fromarray(np.dstack([colour, alpha])), tmp_path / "p.png")
        np.testing.assert_array_equal(load(path).pixels[..., 1], np.where(alpha, ink, 255 - ink))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    path = saved(P, tmp_path / f"p{suffix}", exif=exif)
    with Image.open(path) as image:
        expected = ImageOps.exif_transpose(image)
    picture = load(path)
    np.testing.assert_array_equal(picture.pixels, expected)
    assert picture.size == expected.size == (P.size if orientation < 5 else P.size[::-1])
    assert load(path, size=32).size == expected.size


@pytest.mark.parametrize("block", [b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01"])
def test_damaged_exif_is_no_reason_to_skip(tmp_path, block):
    assert load(saved(P, tmp_path / "p.jpg", exif=block)).pixels.shape == (144, 192, 3)


def test_each_tiff_page_is_an_item_and_an_animation_states_its_frame(tmp_path):
    for name in ("a.gif", "b.tif"):
        P.save(tmp_path / name, save_all=True, append_images=[scene(1), scene(2, (80, 60))])
    items = imgmotif.collect(tmp_path).items
    assert [(i.page, i.frame) for i in items] == [(None, 1), (1, None), (2, None), (3, None)]


def test_a_cut_off_tiff_keeps_its_whole_pages(tmp_path):
    path = saved(P, tmp_path / "p.tif", save_all=True, append_images=[scene(1), scene(2)])
    path.write_bytes(path.read_bytes()[:-5000])
    collection = imgmotif.collect(path)
    assert [item.page for item in collection.items] == [1, 2]
    assert [entry.page for entry in collection.skipped] == [3]


def test_blanks_are_featureless_and_faint_marks_are_not():
    paper = Image.fromarray(np.tile(np.linspace(225, 245, 600).astype(np.uint8), (800, 1)))
    marked = paper.copy()
    ImageDraw.Draw(marked).line((100, 100, 130, 140), 60, 4)
    blanks = [Image.new("RGB", (50, 40), "red"), Image.new("L", (1, 1)), noisy(paper, 3)]
    collection = imgmotif.collect([*blanks, noisy(marked, 3), GREY // 8 + 200])
    assert collection.featureless.tolist() == [True, True, True, False, False]
    assert np.isfinite(collection.descriptors).all()
    motifs = imgmotif.find_motifs(blanks * 2)
    assert (len(motifs), len(motifs.featureless), motifs.images) == (0, 6, 6)


def test_the_pixel_limit_is_ours_and_pillows_is_put_back(tmp_path):
    before = Image.MAX_IMAGE_PIXELS
    for side in (18_000, 100_000):
        (tmp_path / "p.png").write_bytes(png(side, side))
        assert "more than 300,000,000 pixels" in load(tmp_path / "p.png").reason
    assert "more than 1,000 pixels" in load(P, max_pixels=1000).reason
    phone = saved(Image.new("L", (16_320, 12_240)), tmp_path / "phone.jpg")
    assert load(phone, size=128).size == (16_320, 12_240)
    assert before == Image.MAX_IMAGE_PIXELS


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_input_past_a_limit_is_refused_before_memory_is_taken(tmp_path):
    (tmp_path / "p.png").write_bytes(png(18_000, 18_000, colour=2))
    script = """
import resource, numpy as np, imgmotif
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
huge = np.broadcast_to(np.float32(1), (20_000, 20_000))
print(*(entry.reason for entry in imgmotif.collect(["p.png", huge], threads=1).skipped))
imgmotif.wavelet.cqtwp(np.ones((2048, 2048), np.uint8), scales=8)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.count("more than 300,000,000 pixels") == 2
    assert "scales=8" in done.stderr.splitlines()[-1]


def test_an_unreadable_file_is_listed(tmp_path, monkeypatch):
    locked, _ = save_all(tmp_path, [P, P])

    # Permissions do not stop root, who runs the tests in a container.
    def guarded(path, mode):
        if path == str(locked):
            raise PermissionError(13, "Permission denied", path)
        return io.FileIO(path)

    monkeypatch.setattr("imgmotif.pixels.loader.open", guarded, raising=False)
    collection = imgmotif.collect(tmp_path)
    assert len(collection) == 1
    assert [(entry.path, entry.reason) for entry in collection.skipped] == [
        (locked, "cannot be read: permission denied")
    ]


def test_bad_files_are_listed_and_the_rest_keep_their_names(tmp_path):
    good = saved(P, tmp_path / "good.JPG", format="JPEG").read_bytes()
    P.save(tmp_path / "png.jpg", "PNG")
    P.save(tmp_path / "no-ending", "PNG")
    P.save(tmp_path / "photo.jfif")
    P.save(tmp_path / "preview.NEF", "TIFF")
    (tmp_path / "dangling.png").symlink_to("nowhere")
    (tmp_path / "notes.txt").write_text("not listed, since nothing says it is an image")
    os.mkfifo(tmp_path / "pipe.jpg")
    bad = {
        "cut.jpg": (good[: len(good) // 2], "truncated"),
        "empty.png": (b"", "empty"),
        "text.jpg": (b"some words", "not an image"),
        "raw.cr3": (b"\0\0\0\x18ftypcrx ", "RAW"),
        "phone.heic": (b"\0\0\0\x18ftypheic", "HEIC"),
        "vector.eps": (b"%!PS-Adobe-3.0 EPSF-3.0\n", "not a raster"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    collection = imgmotif.collect(tmp_path)
    names = [item.path.name for item in collection.items]
    assert names == ["good.JPG", "no-ending", "photo.jfif", "png.jpg"]
    reasons = {entry.path.name: entry.reason for entry in collection.skipped}
    causes = {name: cause for name, (_, cause) in bad.items()}
    causes |= {"preview.NEF": "RAW", "dangling.png": "no such file"}
    assert reasons.keys() == causes.keys()
    assert all(causes[name] in reason for name, reason in reasons.items()), reasons
    assert "EPS" not in formats.readable()


def test_a_file_that_vanishes_is_listed(tmp_path):
    paths = save_all(tmp_path, [scene(0), scene(1), scene(2)])
    collection = imgmotif.collect(
        tmp_path, threads=1, progress=lambda *_: paths[1].unlink(missing_ok=True)
    )
    assert [item.path for item in collection.items] == [paths[0], paths[2]]
    assert [entry.path for entry in collection.skipped] == [paths[1]]


def test_each_file_is_read_once_under_its_real_name(tmp_path):
    (path,) = save_all(tmp_path / "sub", [P])
    (tmp_path / "link.png").symlink_to(path)
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "sub" / "z-hard.png").hardlink_to(path)
    collection = imgmotif.collect([tmp_path, tmp_path, tmp_path / "sub", path])
    assert [item.path for item in collection.items] == [path]


def test_rows_line_up_with_the_input_or_it_is_an_error(tmp_path):
    a, b = save_all(tmp_path, [scene(0), scene(1)])
    rows = imgmotif.describe([b, a, b, P, np.asarray(P)])
    np.testing.assert_array_equal(rows[[0, 1, 1]], rows[[2, 3, 4]])
    (tmp_path / "bad.png").write_text("no")
    with pytest.raises(ValueError, match=r"bad\.png: not an image"):
        imgmotif.describe([a, tmp_path / "bad.png"])
    with pytest.warns(imgmotif.SkippedWarning, match=r"bad\.png"):
        assert len(imgmotif.describe(tmp_path)) == 2


def test_a_callers_image_is_left_as_it_was(tmp_path):
    with Image.open(saved(scene(0, (1600, 1200)), tmp_path / "p.jpg")) as image:
        imgmotif.describe([image])
        assert image.size == (1600, 1200)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stream_may_reuse_or_close_its_image(tmp_path, threads):
    pictures = [scene(seed) for seed in range(5)]
    book = saved(pictures[0], tmp_path / "book.tif", save_all=True, append_images=pictures[1:])

    def pages():
        with Image.open(book) as image:
            yield from ImageSequence.Iterator(image)

    def refilled():
        buffer = np.array(pictures[0])
        for picture in pictures:
            buffer[:] = picture
            yield buffer

    for stream in (pages, refilled):
        rows = imgmotif.describe(stream(), threads=threads)
        np.testing.assert_array_equal(rows, imgmotif.describe(pictures))
        assert len(imgmotif.find_copies(stream(), threads=threads)) == 0
