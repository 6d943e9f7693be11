"""The one loader: every method sees an image through it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from imgmotif import checks
from imgmotif.arrays import Array, Bytes
from imgmotif.files import Item, Skipped, Source, system_reason
from imgmotif.pixels import formats, tones
from imgmotif.pixels.deep_colour import mend_planes, with_lower_bytes
from imgmotif.pixels.guard import pillow_settings

MAX_PIXELS = 300_000_000

# Below this, reducing decoded pixels saves nothing: the core resizes them faster.
_QUICK_SIZE = 384
_BARE_EXIF = 100  # bytes
_ORIENTATION, _TIFF_SUBFILE_TYPE = 274, 254
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Picture(NamedTuple):
    item: Item
    pixels: Bytes
    """Upright, as (height, width) or (height, width, 3)."""
    size: tuple[int, int]
    """The upright width and height before any reduction."""
    deep: bool = False
    """Whether the source holds more than these pixels can: more bits, or transparency."""
    jpeg: bool = False
    tagged: bool = False
    """Whether it has more EXIF data than an orientation."""
    paletted: bool = False


class _RefusedError(Exception):
    """Its text is the whole reason for skipping."""


@dataclass(frozen=True)
class Loader:
    """Reads images, and reduces large ones where that saves time, to no less than `size`²."""

    size: int | None = None
    max_pixels: int = MAX_PIXELS
    page: int | None = None
    """The one page of a TIFF to read, if not all."""
    colour: bool = True
    """Whether colour is wanted. If not, a JPEG is spared decoding it."""

    def __post_init__(self) -> None:
        checks.whole_number("max_pixels", self.max_pixels, 1)

    def load(self, source: Source) -> Generator[Picture | Skipped]:
        """One result for each page, or none for a stray file that is plainly no image."""
        content, origin = source.content, source.origin()
        try:
            if source.problem:
                raise _RefusedError(source.problem)
            with pillow_settings(self.max_pixels):
                if isinstance(content, str):
                    with open(content, "rb") as file:
                        yield from self._read_file(file, source, origin)
                elif isinstance(content, Image.Image):
                    yield self._picture(content, Item(**origin))
                else:
                    yield self._from_array(content, Item(**origin))
        except Exception as error:  # Decoders raise almost any type on a damaged file.
            yield Skipped(**origin, reason=self._reason(error))

    def snapshot(self, source: Source) -> Source:
        """A stream may close or refill an image as soon as it is asked for the next."""
        content = source.content
        try:
            if isinstance(content, np.ndarray):
                self._require_within_limit(content.shape[1::-1])
                return source._replace(content=content.copy())
            if isinstance(content, Image.Image):
                self._require_within_limit(content.size)
                with pillow_settings(self.max_pixels):
                    copied = content.copy()
                vars(copied)["tag_v2"] = tones.tags_of(content)
                return source._replace(content=copied)
        except Exception as error:
            return source._replace(problem=self._reason(error))
        return source

    def read(self, file: IO[bytes]) -> Picture | Skipped:
        """The first page of a file that has no path, such as an upload."""
        try:
            with pillow_settings(self.max_pixels):
                return next(self._read_file(file, Source("", 0), {"index": 0}))
        except Exception as error:
            return Skipped(index=0, reason=self._reason(error))

    @staticmethod
    def recognises(path: str) -> bool:
        """Whether a file is an image, or is meant to be one. Nothing is decoded."""
        with open(path, "rb") as file:
            if file.read(4).startswith((b"\xff\xd8\xff", b"\x89PNG")):
                return True
        return bool(list(Loader(max_pixels=1).load(Source(path))))

    def reload(self, item: Item) -> Picture | None:
        """An item's whole page again, or None if it can no longer be read."""
        content = item.image if item.path is None else str(item.path)
        if content is None:
            return None
        with closing(replace(self, page=item.page).load(Source(content, item.index or 0))) as pages:
            found = next(pages, None)
        return found if isinstance(found, Picture) else None

    def reduce(self, pixels: Bytes) -> Bytes:
        """Pixels made along the way, reduced as a file's would be."""
        return halved(pixels, self._decoded_size)

    @property
    def _decoded_size(self) -> int | None:
        return self.size and max(self.size, _QUICK_SIZE)

    def _read_file(
        self, file: IO[bytes], source: Source, origin: dict[str, Any]
    ) -> Iterator[Picture | Skipped]:
        path = str(source.content)
        try:
            image = _open(file)
        except UnidentifiedImageError:
            file.seek(0)
            reason = formats.unreadable_reason(path, file.read(12))
            if reason is None and source.position is None:
                return
            raise _RefusedError(reason or "not an image") from None
        if image.format != "TIFF":
            animated = image.format not in ("MPO", "PSD") and getattr(image, "is_animated", False)
            yield self._picture(image, Item(**origin, frame=1 if animated else None), file)
        elif reason := formats.raw_reason(path):
            raise _RefusedError(reason)
        else:
            yield from self._read_pages(image, file, origin)

    def _read_pages(
        self, image: Image.Image, file: IO[bytes], origin: dict[str, Any]
    ) -> Iterator[Picture | Skipped]:
        pages, damage = _tiff_pages(image)
        for index in pages if self.page is None else [self.page - 1]:
            page = index + 1 if len(pages) > 1 or damage else None
            try:
                image.seek(index)
                mend_planes(image)
                yield self._picture(image, Item(**origin, page=page), file)
            except Exception as error:
                yield Skipped(**origin, page=page, reason=self._reason(error))
        if damage:
            yield Skipped(**origin, page=pages[-1] + 2, reason=self._reason(damage))

    def _from_array(self, array: Array, item: Item) -> Picture:
        self._require_within_limit(array.shape[1::-1])
        if array.dtype == np.uint8 and array.ndim > 1 and array.shape[2:] in ((), (3,)):
            # A trip through Pillow would cost as much as the quicker methods do.
            pixels = self.reduce(np.ascontiguousarray(array)).view()
            pixels.flags.writeable = False
            return Picture(item, pixels, (array.shape[1], array.shape[0]))
        picture = self._picture(tones.from_array(array), item)
        return picture._replace(deep=picture.deep or array.itemsize > 1)

    def _picture(self, image: Image.Image, item: Item, file: IO[bytes] | None = None) -> Picture:
        """Without a `file`, the image is the caller's, and must be left as it is."""
        size = image.size
        self._require_within_limit(size)
        reduction = _reduction(size, self.size)
        # JPEG decodes at up to an eighth of its size far faster.
        if file and (reduction > 1 or not self.colour):
            step = min(reduction, 8)
            image.draft(
                None if self.colour else "L", (max(1, size[0] // step), max(1, size[1] // step))
            )
        deep = image.mode[0] in "IF" or ";16" in str(
            [tile.args for tile in getattr(image, "tile", ())]
        )
        image.load()
        jpeg = image.format in ("JPEG", "MPO")
        tagged = len(image.info.get("exif", b"")) > _BARE_EXIF
        paletted = image.mode in ("P", "1")
        # Pillow turns a TIFF as it loads it, and drops the tag.
        turn = _turn(image)
        if image.format == "TIFF":
            size = image.size
        if deep and file:
            image = with_lower_bytes(image, file)
        deep = deep or (image.has_transparency_data and tones.is_see_through(image))
        image = tones.plain(image)
        if (reduction := _reduction(image.size, self._decoded_size)) > 1:
            image = image.reduce(reduction)
        if turn is not None:
            sideways = turn.name.startswith("TRANS") or turn.name in ("ROTATE_90", "ROTATE_270")
            image, size = image.transpose(turn), size[::-1] if sideways else size
        return Picture(item, np.asarray(image), size, deep, jpeg, tagged, paletted)

    def _require_within_limit(self, size: tuple[int, ...]) -> None:
        if math.prod(size) > self.max_pixels:
            raise Image.DecompressionBombError
        if 0 in size:
            raise _RefusedError("has no pixels")

    def _reason(self, error: Exception) -> str:
        if isinstance(error, _RefusedError):
            return str(error)
        if isinstance(error, Image.DecompressionBombError):
            return f"has more than {self.max_pixels:,} pixels; raise max_pixels (--max-pixels)"
        if isinstance(error, MemoryError):
            return "too large for the memory that is free"
        if isinstance(error, OSError) and error.errno is not None:
            return system_reason(error)
        return f"cannot be decoded: {str(error) or type(error).__name__}"


def halved(pixels: Bytes, size: int | None) -> Bytes:
    """Halves an image while at least `size` × `size` pixels remain."""
    reduction = _reduction(pixels.shape[1::-1], size)
    return pixels if reduction == 1 else np.asarray(Image.fromarray(pixels).reduce(reduction))


def _reduction(sides: tuple[int, ...], size: int | None) -> int:
    """A power of two, so that a JPEG and a PNG of one picture are reduced alike."""
    if size is None:
        return 1
    most = min(math.isqrt(sides[0] * sides[1]) // int(size), *sides)
    return 1 << max(most.bit_length() - 1, 0)


def _open(file: IO[bytes]) -> Image.Image:
    try:
        return Image.open(file, formats=formats.common())
    except UnidentifiedImageError:
        return Image.open(file, formats=formats.readable())


def _turn(image: Image.Image) -> Image.Transpose | None:
    if not image.info.keys() & {"exif", "xmp", "XML:com.adobe.xmp", "Raw profile type exif"}:
        return None
    try:
        return _UPRIGHT.get(image.getexif().get(_ORIENTATION, 1))
    except Exception:  # Damaged metadata is no reason to lose the picture.
        return None


def _tiff_pages(image: Any) -> tuple[list[int], Exception | None]:
    """The pages that are not thumbnails of another, and any fault that ended the list."""
    pages: list[int] = []
    for index in itertools.count():
        try:
            image.seek(index)
        except EOFError:
            break
        except Exception as error:
            return pages or [0], error
        if not image.tag_v2.get(_TIFF_SUBFILE_TYPE, 0) & 1:
            pages.append(index)
    return pages or [0], None
