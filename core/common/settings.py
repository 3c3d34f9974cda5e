"""Frozen, validated settings. Forms, `--set` and saved files are all derived from their fields."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from .errors import UsageError


class Settings(BaseModel):
    """The base class of every group of settings. A subclass declares its fields with `setting`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Return settings made from values, which may be text. Raise a `UsageError` that says what is allowed."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UsageError(cls._error_message(error)) from None

    def changed(self, **values: Any) -> Self:
        """Return a validated copy in which these fields have new values."""
        return self.parse({**dict(self), **values})

    @classmethod
    def _error_message(cls, error: ValidationError) -> str:
        """Return the first of pydantic's complaints, reworded for an operator."""
        fault = error.errors()[0]
        name = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            known = ", ".join(cls.model_fields)
            return f"there is no setting '{name}'; the settings are: {known}"
        if fault["type"] == "missing":
            return f"{name} is missing"
        cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if not name:  # the fault lies in a combination of fields
            return cause
        return f"{name}={fault['input']}: {cause}"


@dataclass(frozen=True)
class Hints:
    """What a form needs to know about a field, beyond its type."""

    low: float = -math.inf
    high: float = math.inf
    unit: str = ""
    advanced: bool = False
    least_means: str = ""
    """The text to show in place of the least value, if that value has a special meaning."""
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """The values of other settings under which this one has an effect."""


def setting(
    default: Any, title: str, explanation: str, low: float = -math.inf, high: float = math.inf, **other_hints: Any
) -> Any:
    """Declare a field of a `Settings` class.

    `low` and `high` are the least and greatest values allowed. `other_hints` are the remaining fields of `Hints`.
    """
    bounds: dict[str, Any] = {}
    if math.isfinite(low):
        bounds["ge"] = low
    if math.isfinite(high):
        bounds["le"] = high
    declared: Any = Field(default, title=title, description=explanation, **bounds)
    declared.metadata.append(Hints(low, high, **other_hints))
    return declared


def hints(info: FieldInfo) -> Hints:
    """Return the hints that `setting` gave a field, or the defaults if it has none."""
    for item in info.metadata:
        if isinstance(item, Hints):
            return item
    return Hints()
