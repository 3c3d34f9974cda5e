"""Frozen, validated settings. Forms, `--set` and saved files are all derived from their fields."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from .errors import UsageError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Settings from values or their text, or a `UsageError` that says what is allowed."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise UsageError(f"there is no setting '{name}'; the settings are: {known}") from None
            cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
            raise UsageError(f"{name}={fault['input']}: {cause}" if name else cause) from None

    def changed(self, **values: Any) -> Self:
        return self.parse({**dict(self), **values})


@dataclass(frozen=True)
class Hints:
    """What a form needs to know about a field, beyond its type."""

    low: float = -math.inf
    high: float = math.inf
    unit: str = ""
    advanced: bool = False
    least_means: str = ""
    """What to call the least value, if it has a meaning of its own."""
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """The values of other settings under which this one has an effect."""


def setting(default: Any, title: str, explanation: str, *bounds: float, **more: Any) -> Any:
    """Declare a field. `bounds` are its least and greatest values, and `more` its other `Hints`."""
    limits: dict[str, Any] = dict(zip(("ge", "le"), bounds, strict=False))
    declared: Any = Field(default, title=title, description=explanation, **limits)
    declared.metadata.append(Hints(limits.get("ge", -math.inf), limits.get("le", math.inf), **more))
    return declared


def hints(info: FieldInfo) -> Hints:
    return next((item for item in info.metadata if isinstance(item, Hints)), Hints())
