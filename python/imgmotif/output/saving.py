"""Writes results to files without putting anything else at risk."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from imgmotif.checks import ArgumentError
from imgmotif.pixels.loader import Loader


def require_replaceable(path: Path) -> None:
    """Refuse a place that cannot be written, or that holds an image or an index."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "Is a folder, not a file", str(path))
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(4096)
        if b"\0" in head or Loader.recognises(str(path)):
            raise ArgumentError(f"will not overwrite {path}: it is an image, or is not text")


def save_text(path: Path, text: str) -> None:
    """An earlier file stays whole until the new one is complete."""
    require_replaceable(path)
    if path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(text.encode())
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".imgmotif-{os.getpid()}.part")
    try:
        draft.write_bytes(text.encode())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
