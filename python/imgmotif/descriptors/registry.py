"""The built-in methods, by name."""

from __future__ import annotations

import dataclasses
import inspect
import json
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from imgmotif import checks
from imgmotif.descriptors.auto import Auto
from imgmotif.descriptors.cqtwp import CQTWP
from imgmotif.descriptors.method import ORIENTATIONS, Method, as_measure
from imgmotif.descriptors.peano import MCM, QMS
from imgmotif.descriptors.profiles import ESAX, SAX
from imgmotif.distance import Measure

METHODS: dict[str, Any] = {
    "auto": Auto,
    "cqtwp": CQTWP,
    "sax": SAX,
    "esax": ESAX,
    "qms": QMS,
    "mcm": MCM,
}
MEASURE_PARAMETERS = {"epsilon": ("lcss", "edit"), "window": ("dtw",)}


def resolve(method: str | Method, measure: str | Measure | None = None) -> Method:
    """The method that a caller means, set to use `measure` if one is given."""
    if isinstance(method, str):
        return build(method, measure, {})
    if not isinstance(method, Method) or isinstance(method, type):
        raise checks.ArgumentError(
            f"method must be a name, or an object with size, measure and describe, not {method!r}"
        )
    if measure is None:
        return method
    if not is_built_in(method):
        raise checks.ArgumentError(f"measure={measure!r} cannot change a method of your own")
    # A measure's own credits give way to the method's, so those have to be cleared.
    cleared = {"credits": None} if getattr(measure, "credits", ()) else {}
    return _changed(method, measure=measure, **(cleared if hasattr(method, "credits") else {}))


def build(name: str, measure: str | Measure | None, parameters: Mapping[str, Any]) -> Method:
    """A built-in method from loose parameters, which may include those of its measure."""
    kind = METHODS[checks.one_of("method", name, METHODS)]
    for key in parameters:
        checks.one_of(f"a parameter of {name}", key, [*defaults(name), *MEASURE_PARAMETERS])
    own = {key: value for key, value in parameters.items() if key not in MEASURE_PARAMETERS}
    method: Method = kind(**own, **({} if measure is None else {"measure": measure}))
    if tuning := {key: parameters[key] for key in MEASURE_PARAMETERS if key in parameters}:
        return resolve(method, dataclasses.replace(as_measure(method.measure), **tuning))
    return method


def build_each(
    methods: Sequence[str | Method],
    measures: Sequence[str | Measure],
    parameters: Mapping[str, Any],
) -> list[Method]:
    """Each method with each of the measures that it can use, or else with its own.

    A measure or parameter that suits none of the methods is an error.
    """
    built, unused = [], {*measures, *parameters}
    for method in methods:
        usable = getattr(resolve(method), "measures", ())
        suited: list[Any] = [
            m for m in measures if (m.name if isinstance(m, Measure) else m) in usable
        ]
        for measure in suited or [None]:
            if isinstance(method, str):
                keys = [
                    *defaults(method),
                    *(k for k, to in MEASURE_PARAMETERS.items() if measure in to),
                ]
                own = {key: value for key, value in parameters.items() if key in keys}
                built.append(build(method, measure, own))
                unused -= own.keys()
            else:
                built.append(resolve(method, measure))
        unused -= set(suited)
    for given in unused:
        if given not in parameters:
            resolve(methods[0], given)  # raises, listing the measures that it can use
        raise checks.ArgumentError(f"none of the methods and measures has the parameter {given!r}")
    return built


def oriented(method: Method, orientation: str | None) -> Method:
    """The method, set to ignore turning and mirroring ("any") or to notice them ("upright")."""
    if orientation is None:
        return method
    checks.one_of("orientation", orientation, ORIENTATIONS)
    if "orientation" in parameters_of(method):
        return _changed(method, orientation=orientation)
    if orientation == "any":
        able = ", ".join(name for name in METHODS if "orientation" in defaults(name))
        raise checks.ArgumentError(f"orientation 'any' needs one of {able}, not {name_of(method)}")
    return method


def _changed(built_in: Any, **changes: object) -> Method:
    method: Method = dataclasses.replace(built_in, **changes)
    return method


def signature_of(method: Method) -> str:
    """Text that two methods share exactly when their descriptors can be mixed."""
    if not is_built_in(method):
        identity = [name_of(method), getattr(method, "version", None), method.size]
        return json.dumps([*identity, _arguments_of(method)], default=repr)
    built_in: Any = method
    return json.dumps(
        [built_in.name, built_in.version, built_in.recipe], sort_keys=True, default=int
    )


def _arguments_of(method: Method) -> dict[str, object]:
    """What a caller's method was made with, where it keeps that under the argument's name."""
    if dataclasses.is_dataclass(method):
        return {"fields": repr(method)}
    kept = {
        name: getattr(method, name, getattr(method, f"_{name}", None))
        for name in inspect.signature(type(method).__init__).parameters
    }
    # The text of any other object may hold its address, which differs from run to run.
    plain = (str, numbers.Number, tuple, np.ndarray, os.PathLike)
    return {name: _plain(value) for name, value in kept.items() if isinstance(value, plain)}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def defaults(name: str) -> dict[str, Any]:
    return parameters_of(METHODS[name]())


def is_built_in(method: Method) -> bool:
    return type(method) in METHODS.values()


def name_of(method: Method) -> str:
    return str(getattr(method, "name", type(method).__name__))


def label_of(method: Method) -> str:
    """The name, with any parameters that are not the defaults."""
    name, parameters = name_of(method), parameters_of(method)
    changed = [
        f"{key}={value}" for key, value in parameters.items() if value != defaults(name)[key]
    ]
    return f"{name}({', '.join(changed)})" if changed else name


def parameters_of(method: Method) -> dict[str, Any]:
    """A built-in method's settings, other than its measure."""
    if not is_built_in(method):
        return {}
    return {key: _plain(value) for key, value in vars(method).items() if key != "measure"}


def settings_of(method: Method) -> dict[str, Any]:
    measure = as_measure(method.measure)
    tuning = {k: getattr(measure, k) for k, to in MEASURE_PARAMETERS.items() if measure.name in to}
    settings = {"method": name_of(method), "measure": measure.name, **tuning}
    return {key: _plain(value) for key, value in settings.items()} | parameters_of(method)
