"""The figures, table and findings about Woodard's HMM classifiers."""

from collections.abc import Generator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...common.progress import Progress
from ...hmm.model import Constraint
from ..reports.parts import Figure, Grid, Part, Pick, Series
from .findings import Finding
from .halves import CHOSEN_ON_TEST, Halves
from .woodard_hmm_scores import MOST_PART_BITS, STATE_COUNTS, HmmDesign, Structure, hmm_scores

_Errors = Mapping[HmmDesign, float]  # in percent
_Families = Mapping[str, _Errors]  # by the name of the family's line in a figure

_STANDARD_FAMILIES = ("Standard SC1", "Standard SC2")
_FIGURE_16B_SHAPE_BITS = 5
# The paper's errors in percent: of its best product code, by states; and with states chosen for each class.
_PAPER_PRODUCT_ERRORS = {1: 3.71, 5: 3.71, 6: 3.71, 10: 3.71}
_PAPER_CLASS_STATES_ERROR = 5.05


class _ClassStates(NamedTuple):
    """A classifier in which each class's HMM has its own number of states."""

    states: str
    """The states of each class, as in "door:8, water:3"."""
    error: float
    pick: Pick


def hmm_experiments(halves: Halves, progress: Progress) -> Generator[Part, None, tuple[list[Finding], float]]:
    """Yield the figures and table about HMM classifiers, and then return the findings and the least error in %."""
    scores = hmm_scores(halves, progress)
    errors = {design: halves.error(of_design) for design, of_design in scores.items()}
    families = {
        "Standard SC1": _family(errors, "standard", "SC1"),
        "Standard SC2": _family(errors, "standard"),
        "Shape": _family(errors, "shape"),
        "Gain": _family(errors, "gain"),
        "Product": _family(errors, "product"),
    }
    yield _states_figure(families)
    yield _shape_figure(families["Shape"])
    yield _gain_figure(families["Gain"])
    yield _rate_figure(families)
    yield _product_figure(families["Product"])

    class_states = {
        name: _choose_class_states(list(families[name]), scores, halves) for name in _STANDARD_FAMILIES
    }
    yield _class_states_grid(class_states, families)
    return _findings(families, class_states), min(errors.values())


def _family(errors: _Errors, structure: Structure, constraint: Constraint = "SC2") -> _Errors:
    """Return the errors of the designs that have this structure and constraint."""
    return {
        design: error
        for design, error in errors.items()
        if design.structure == structure and design.constraint == constraint
    }


def _least_errors(name: str, errors: _Errors, against: Literal["states", "bits", "shape_bits"]) -> Series:
    """Return a series of the least error at each value of one attribute of the designs. The last of equals wins."""
    best: dict[int, HmmDesign] = {}
    for design, error in errors.items():
        x = getattr(design, against)
        if x not in best or error <= errors[best[x]]:
            best[x] = design
    xs = sorted(best)
    return Series(name, xs, y=[errors[best[x]] for x in xs], picks=[Pick("hmm", best[x]._asdict()) for x in xs])


def _states_figure(families: _Families) -> Figure:
    lines = [_least_errors(name, errors, against="states") for name, errors in families.items()]
    lines.append(Series.from_points("Paper: product", _PAPER_PRODUCT_ERRORS, style="paper"))
    return Figure(
        "HMM error against states (figure 15)", x="States", y="Error (%)", series=lines, note=CHOSEN_ON_TEST
    )


def _lines_by_states(errors: _Errors) -> list[Series]:
    """Return a series of error against rate for each number of states."""
    lines = []
    for states in STATE_COUNTS:
        with_states = {design: error for design, error in errors.items() if design.states == states}
        lines.append(_least_errors(f"{states} states", with_states, against="bits"))
    return lines


def _shape_figure(errors: _Errors) -> Figure:
    return Figure(
        "Shape HMM error (figure 16a)",
        x="Shape bits",
        y="Error (%)",
        series=_lines_by_states(errors),
        note="In the paper it falls until 4 or 5 bits.",
    )


def _gain_figure(errors: _Errors) -> Figure:
    shown = {design: error for design, error in errors.items() if design.shape_bits == _FIGURE_16B_SHAPE_BITS}
    return Figure(
        "Gain HMM error (figure 16b)",
        x=f"Gain bits, after a {_FIGURE_16B_SHAPE_BITS}-bit shape",
        y="Error (%)",
        series=_lines_by_states(shown),
    )


def _rate_figure(families: _Families) -> Figure:
    lines = [_least_errors(name, errors, against="bits") for name, errors in families.items()]
    return Figure("HMM error against rate (figure 17)", x="Bits", y="Error (%)", series=lines, note=CHOSEN_ON_TEST)


def _product_figure(errors: _Errors) -> Figure:
    """Plot the product codes' error against their shape bits, with a line for each total rate."""
    lines = []
    for total_bits in range(2, 2 * MOST_PART_BITS):
        at_rate = {design: error for design, error in errors.items() if design.bits == total_bits}
        lines.append(_least_errors(f"{total_bits} bits in all", at_rate, against="shape_bits"))
    return Figure(
        "Product code HMM error (figure 18)",
        x="Shape bits",
        y="Error (%)",
        series=lines,
        note="The paper often did best with two bits of gain.",
    )


def _choose_class_states(
    designs: Sequence[HmmDesign], scores: Mapping[HmmDesign, np.ndarray], halves: Halves
) -> _ClassStates:
    """Take each class's HMM from the design that missed the fewest of its test tokens, and test them together."""
    truth = halves.test.labels
    misses = []  # indexed [design][class]
    for design in designs:
        is_wrong = scores[design].argmax(axis=1) != truth
        misses.append(np.bincount(truth[is_wrong], minlength=len(halves.classes)))
    chosen = [designs[index] for index in np.argmin(misses, axis=0)]

    combined_scores = np.column_stack([scores[design][:, label] for label, design in enumerate(chosen)])
    states = ", ".join(f"{name}:{design.states}" for name, design in zip(halves.classes, chosen, strict=True))
    settings = {**chosen[0]._asdict(), "class_states": states}
    return _ClassStates(states, halves.error(combined_scores), Pick("hmm", settings))


def _class_states_grid(class_states: Mapping[str, _ClassStates], families: _Families) -> Grid:
    rows = []
    picks = {}
    for row, (name, classifier) in enumerate(class_states.items()):
        with_equal_states = min(families[name].values())
        rows.append([name, classifier.error, with_equal_states, _PAPER_CLASS_STATES_ERROR, classifier.states])
        picks[row, 0] = classifier.pick
    return Grid(
        "States chosen for each class",
        header=["HMM", "Error %", "Best with equal states", "Paper", "States"],
        rows=rows,
        note=CHOSEN_ON_TEST,
        picks=picks,
    )


def _findings(families: _Families, class_states: Mapping[str, _ClassStates]) -> list[Finding]:
    """Judge the paper's conclusions about HMM classifiers, mostly by the least error of each family."""
    shape_error = min(families["Shape"].values())
    gain_error = min(families["Gain"].values())
    standard_error = min(min(families[name].values()) for name in _STANDARD_FAMILIES)
    class_states_error = min(classifier.error for classifier in class_states.values())

    products = families["Product"]
    best_product = min(products, key=lambda design: products[design])
    product_error = products[best_product]
    spread = max(_least_errors("Product", products, against="states").y) - product_error
    return [
        Finding(
            "Shape and gain together beat either alone.",
            held=product_error < min(shape_error, gain_error),
            evidence=f"Least error {product_error:.1f}%, against {shape_error:.1f}% and {gain_error:.1f}%.",
        ),
        Finding(
            "The product code HMM beats the standard one.",
            held=product_error < standard_error,
            evidence=f"Least error {product_error:.1f}% against {standard_error:.1f}%, from far more candidates.",
        ),
        Finding(
            "The product code hardly depends on its states.",
            held=spread <= 5,
            evidence=f"Its least error varies by {spread:.1f} points (held if 5 or less).",
        ),
        Finding(
            "Shape needs more bits than gain.",
            held=best_product.shape_bits > best_product.gain_bits,
            evidence=f"The best has {best_product.shape_bits} shape and {best_product.gain_bits} gain bits.",
        ),
        Finding(
            "States chosen for each class help.",
            held=class_states_error < standard_error,
            evidence=f"Error {class_states_error:.1f}% against {standard_error:.1f}%.",
        ),
    ]
