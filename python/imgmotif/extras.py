"""Libraries that only some features need."""

from __future__ import annotations

from importlib.util import find_spec

_EXTRAS = {
    "cluster": (("distributed",), '"dask[distributed]"'),
    "learn": (("sklearn",), "scikit-learn"),
    "plot": (("matplotlib",), "matplotlib"),
    "serve": (("starlette", "uvicorn"), "starlette uvicorn"),
}


def missing(extra: str) -> str | None:
    """How to install an extra, or None if it is there."""
    modules, packages = _EXTRAS[extra]
    return None if all(map(find_spec, modules)) else f"pip install {packages}"


def require(extra: str, purpose: str) -> None:
    if command := missing(extra):
        raise ImportError(f"{purpose} needs imgmotif's {extra!r} extra: {command}")
