"""The built-in methods, by name."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from imgmotif import checks
from imgmotif.descriptors.cqtwp import CQTWP
from imgmotif.descriptors.method import Method, as_measure
from imgmotif.distance import Measure

METHODS: dict[str, Any] = {"auto": CQTWP, "cqtwp": CQTWP}
MEASURE_PARAMETERS = ("epsilon", "window")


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
    if type(method) not in METHODS.values():
        raise checks.ArgumentError(f"measure={measure!r} cannot change a method of your own")
    built_in: Any = method
    changed: Method = dataclasses.replace(built_in, measure=measure)
    return changed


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


def defaults(name: str) -> dict[str, Any]:
    return parameters_of(METHODS[name]())


def name_of(method: Method) -> str:
    return str(getattr(method, "name", type(method).__name__))


def parameters_of(method: Method) -> dict[str, Any]:
    """A built-in method's settings, other than its measure."""
    if type(method) not in METHODS.values():
        return {}
    return {key: value for key, value in vars(method).items() if key != "measure"}


def settings_of(method: Method) -> dict[str, Any]:
    measure = as_measure(method.measure)
    tuning = {key: value for key in MEASURE_PARAMETERS if (value := getattr(measure, key))}
    return {"method": name_of(method), "measure": measure.name, **tuning, **parameters_of(method)}
