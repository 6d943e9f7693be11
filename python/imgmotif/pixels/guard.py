"""Pillow's process-wide settings, changed only while images are being read."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PIL import Image

_lock = threading.Lock()
_readers = 0
_restore = ExitStack()


@contextmanager
def pillow_settings(max_pixels: int) -> Iterator[None]:
    """Raise Pillow's pixel limit to ours, and silence its warnings about harmless damage.

    Threads share these settings, so the first reader sets them and the last puts them back.
    """
    global _readers
    with _lock:
        if _readers == 0:
            _restore.callback(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
            _restore.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", module=r"PIL\.")
        _readers += 1
        if Image.MAX_IMAGE_PIXELS is not None:
            Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, max_pixels)
    try:
        yield
    finally:
        with _lock:
            _readers -= 1
            if _readers == 0:
                _restore.close()
