"""Which files are read, and what to say of those that are not."""

from __future__ import annotations

import functools
import os

from PIL import Image

# Raster formats only. Pillow would hand EPS to Ghostscript, and takes stray files for TGA.
_COMMON = ("JPEG", "PNG")
_OTHERS = (
    *("TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF", "JXL", "JPEG2000"),
    *("PPM", "ICO", "PSD", "QOI", "DDS", "PCX", "SGI", "TGA"),
)

_RAW = "a camera RAW file; develop it to TIFF or JPEG first, with darktable or rawpy"
_HEIF = "needs a HEIC decoder: pip install pillow-heif"
_RASTERISE = "not a raster image; export it to PNG or TIFF first"
_RAW_SUFFIXES = ".3fr .arw .cr2 .cr3 .crw .dng .iiq .nef .nrw .orf .pef .raf .rw2 .srw .x3f"
_ADVICE = {
    **dict.fromkeys(_RAW_SUFFIXES.split(), _RAW),
    **dict.fromkeys((".heic", ".heif", ".hif"), _HEIF),
    **dict.fromkeys((".svg", ".eps", ".pdf"), _RASTERISE),
    ".jxl": "needs a JPEG XL decoder: pip install pillow-jxl-plugin",
}


def common() -> tuple[str, ...]:
    """Formats that can be tried without importing all of Pillow's plugins."""
    return _COMMON


@functools.cache
def readable() -> tuple[str, ...]:
    """The formats that this installation reads."""
    Image.init()
    _register_plugins()
    return (*_COMMON, *(name for name in _OTHERS if name in Image.OPEN))


def raw_reason(path: str) -> str | None:
    """Most RAW files are TIFFs, of which Pillow would read only the preview."""
    return _RAW if _ADVICE.get(_suffix(path)) is _RAW else None


def unreadable_reason(path: str, head: bytes) -> str | None:
    """Why a file that no decoder took is skipped, or None if nothing says it is an image."""
    if head[4:8] == b"ftyp" and head[8:12] in (b"heic", b"heix", b"mif1", b"msf1"):
        return "a damaged HEIC file" if "HEIF" in readable() else _HEIF
    if head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"GIF8")):
        return raw_reason(path) or "a damaged image, or a kind that Pillow cannot decode"
    if Image.registered_extensions().get(_suffix(path)) in (*readable(), "MPO"):
        return "not an image" if head else "an empty file"
    return _ADVICE.get(_suffix(path))


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _register_plugins() -> None:
    from importlib import import_module, util

    if util.find_spec("pillow_heif"):
        import_module("pillow_heif").register_heif_opener()
    if util.find_spec("pillow_jxl"):
        import_module("pillow_jxl")
