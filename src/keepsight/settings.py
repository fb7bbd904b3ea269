"""Frozen dataclasses whose values are checked against their stated ranges."""

import dataclasses
import difflib
import numbers
from typing import Any, TypeVar

_S = TypeVar("_S", bound="Settings")


def within(default: Any, low: float, high: float) -> Any:
    """A number from low to high; a whole one if the field is annotated `int`."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def one_of(default: Any, *others: Any) -> Any:
    return dataclasses.field(default=default, metadata={"choices": (default, *others)})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Every field of a subclass is declared with `within` or `one_of`."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    def replace(self: _S, **changes: Any) -> _S:
        """A copy with some values changed."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes.keys() - names:
            hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, names, 1))
            raise TypeError(f"{name} is not a config value{hint}")
        return dataclasses.replace(self, **changes)


def _checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    if "choices" in field.metadata:
        if not isinstance(value, type(field.default)) or value not in field.metadata["choices"]:
            raise ValueError(f"{field.name} must be one of {field.metadata['choices']}, not {value!r}")
        return value
    whole = field.type is int
    if isinstance(value, bool) or not isinstance(value, numbers.Integral if whole else numbers.Real):
        raise TypeError(f"{field.name} must be {'a whole number' if whole else 'a number'}, not {value!r}")
    low, high = field.metadata["range"]
    if not low <= value <= high:
        raise ValueError(f"{field.name} must be from {low} to {high}, not {value}")
    return int(float(value)) if whole else float(value)
