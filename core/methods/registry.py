"""The methods by name."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from ..common.errors import UsageError

if TYPE_CHECKING:
    from .method import Method


class Recipe(NamedTuple):
    """How a named method is put together, and how it is usually trained.

    Its parts are named as "module:Class" and imported only when they are used, which keeps `--help` instant.
    """

    title: str
    summary: str
    front_end: str
    """In `methods/front_ends`."""
    classifier: str
    """In `methods/classifiers`."""
    presets: Mapping[str, Mapping[str, Any]] = {}
    """Named sets of settings."""
    augment: bool = False
    """The default for the `augment` option of `train` and `evaluate`."""


_WIDEBAND = {"wideband": {"rate": 22_050, "cutoff": 0.47, "order": 8, "frame": 128}}

METHODS = {
    "modulation": Recipe(
        title="Modulation (recommended)",
        summary="How a sound's spectrum moves, fast and slow. It needs few examples and no tuning.",
        front_end="modulation:ModulationFrontEnd",
        classifier="kernel_ridge:KernelRidge",
        augment=True,
    ),
    "hmm": Recipe(
        title="Hidden Markov model",
        summary="Woodard's product code HMM: it follows how a sound's spectral shape and gain change over time.",
        front_end="lpc:LpcFrontEnd",
        classifier="hmm:HmmClassifier",
        presets=_WIDEBAND,
    ),
    "vq": Recipe(
        title="Vector quantiser",
        summary="Woodard's VQ classifier: a codebook of LPC spectra for each class. It ignores their order in time.",
        front_end="lpc:LpcFrontEnd",
        classifier="vq:Vq",
        presets=_WIDEBAND,
    ),
    "lvq": Recipe(
        title="Learning vector quantiser",
        summary="Cowling and Sitte's LVQ: a few prototypes for each class, and the nearest wins.",
        front_end="cepstral:SummaryFrontEnd",
        classifier="lvq:Lvq",
        presets={"paper": {"front_end": "fft", "epochs": 450, "prototypes": 3}},
    ),
    "mlp": Recipe(
        title="Multi-layer perceptron",
        summary="Cowling and Sitte's neural network, trained by back-propagation with Adam and weight decay.",
        front_end="cepstral:SummaryFrontEnd",
        classifier="mlp:Mlp",
        presets={"paper": {"front_end": "fft", "epochs": 450, "penalty": 0.1}},
    ),
    "dtw": Recipe(
        title="Dynamic time warping",
        summary="Stretches a sound in time to fit each training token, and takes the class of the best fit.",
        front_end="cepstral:SequenceFrontEnd",
        classifier="dtw:Dtw",
    ),
    "statistics": Recipe(
        title="Long-term statistics",
        summary="The mean and variance of a sound's cepstra, against each class's. Quick, and blind to order in time.",
        front_end="cepstral:SummaryFrontEnd",
        classifier="nearest_prototype:NearestPrototype",
    ),
}
DEFAULT_METHOD = "modulation"


def recipe_of(name: str) -> Recipe:
    if name not in METHODS:
        raise UsageError(f"there is no method '{name}'; the methods are: {', '.join(METHODS)}")
    return METHODS[name]


def make_method(name: str = DEFAULT_METHOD, settings: Mapping[str, Any] | None = None) -> "Method":
    """Make a method by name. `train` and `evaluate` also take the name itself.

    Parameters
    ----------
    name : str
        A name that `earmark-cli methods` lists, such as "hmm". The default is "modulation".
    settings : mapping, optional
        Values, or their text, for the settings that `earmark-cli methods NAME` lists. A setting named `preset`
        stands for several others.

    Returns
    -------
    Method
        With a `name` and all its `settings`.

    Raises
    ------
    EarmarkError
        If there is no such method or setting, or a value is out of range.

    Examples
    --------
    >>> em.make_method("hmm", {"preset": "wideband", "states": 3}).settings.order
    8
    """
    from .method import Method

    recipe = recipe_of(name)
    values = dict(settings or {})
    preset = values.pop("preset", None)
    if preset is not None:
        if preset not in recipe.presets:
            known = ", ".join(recipe.presets) or "none"
            raise UsageError(f"{name} has no preset '{preset}'; its presets are: {known}")
        values = {**recipe.presets[preset], **values}
    front_end_type = resolve_name(f"{__package__}.front_ends.{recipe.front_end}")
    classifier_type = resolve_name(f"{__package__}.classifiers.{recipe.classifier}")
    return Method.compose(name, front_end_type, classifier_type, values)


def as_method(method: "str | Method", settings: Mapping[str, Any]) -> "Method":
    """Return a method that was given by name or as an object, with `settings` changed."""
    from .method import Method

    if isinstance(method, str):
        return make_method(method, settings)
    if not isinstance(method, Method):
        raise UsageError(f"a method's name is needed here, and not a {type(method).__name__}")
    if not settings:
        return method
    if "preset" in settings:
        raise UsageError("a preset goes with a method's name, not with a method that has been made already")
    return make_method(method.name, {**dict(method.settings), **settings})


def will_augment(method: "Method", augment: bool | None) -> bool:
    """Return `augment`, or the method's usual choice if that is None."""
    if augment is not None:
        return augment
    return method.name in METHODS and METHODS[method.name].augment
