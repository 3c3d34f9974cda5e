"""The methods by name. Each is imported only when it is asked for, which keeps start-up short."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..common.errors import UsageError

if TYPE_CHECKING:
    from .interface import Method

METHODS = {
    "modulation": "Modulation",
    "hmm": "HiddenMarkov",
    "vq": "Vq",
    "lvq": "Lvq",
    "mlp": "Mlp",
    "dtw": "Dtw",
    "statistics": "Statistics",
}
"""Each method's module in this folder, and its class there."""
DEFAULT_METHOD = "modulation"


def method_type(name: str) -> "type[Method[Any]]":
    if name not in METHODS:
        raise UsageError(f"there is no method '{name}'; the methods are: {', '.join(METHODS)}")
    return getattr(import_module(f".{name}", __package__), METHODS[name])


def make_method(name: str = DEFAULT_METHOD, settings: Mapping[str, Any] | None = None) -> "Method[Any]":
    """A setting named `preset` stands for several others."""
    kind, values = method_type(name), dict(settings or {})
    if (preset := values.pop("preset", None)) is not None and preset not in kind.presets:
        raise UsageError(f"{name} has no preset '{preset}'; its presets are: {', '.join(kind.presets) or 'none'}")
    return kind(kind.settings_type.parse({**kind.presets.get(preset or "", {}), **values}))
