"""The figures, tables and findings about Woodard's VQ classifiers."""

from collections.abc import Generator, Mapping

import numpy as np

from ...common.progress import Progress
from ..metrics import confusion_matrix
from ..reports.of_runs import confusion_grid
from ..reports.parts import Figure, Grid, Part, Pick, Series
from .findings import Finding
from .halves import CHOSEN_ON_TEST, Halves
from .woodard_vq_scores import (
    CRITERIA,
    MOST_BITS,
    MOST_PART_BITS,
    PAIRINGS,
    Code,
    Criterion,
    Pairing,
    ProductCode,
    SingleCode,
    vq_scores,
)

_Errors = Mapping[Criterion, Mapping[Code, float]]  # in percent

_BEST_PRODUCT = "Best product"
_FIGURE_NUMBERS = {"distortion": "13a", "entropy": "13b"}
# The paper's error in percent for IS on IS, by criterion and rate.
_PAPER_ERRORS = {"distortion": {1: 3.37, 6: 14.2}, "entropy": {6: 2.7}}
_TABLE_II_CODE = SingleCode(Pairing("IS", "IS"), bits=6)


def vq_experiments(halves: Halves, progress: Progress) -> Generator[Part, None, tuple[list[Finding], float]]:
    """Yield the figures and tables about VQ classifiers, and then return the findings and the least error in %."""
    scores = vq_scores(halves, progress)
    errors: dict[Criterion, dict[Code, float]] = {}
    for criterion in CRITERIA:
        errors[criterion] = {code: halves.error(of_code) for code, of_code in scores[criterion].items()}

    lines: dict[Criterion, dict[str, Series]] = {}
    for criterion in CRITERIA:
        lines[criterion] = _rate_lines(errors, criterion)
        yield _rate_figure(lines[criterion], criterion)
    yield _product_figure(errors)
    for criterion in CRITERIA:
        yield _confusions(halves, scores[criterion][_TABLE_II_CODE], criterion)

    least_error = min(_least_error(lines[criterion]) for criterion in CRITERIA)
    return _findings(lines["distortion"], lines["entropy"]), least_error


def _error_series(name: str, codes: Mapping[int, Code], errors: _Errors, criterion: Criterion) -> Series:
    """Return a series of the errors of some codes, which are keyed by their x values."""
    return Series(
        name,
        x=list(codes),
        y=[errors[criterion][code] for code in codes.values()],
        picks=[Pick("vq", {**code.settings(), "criterion": criterion}) for code in codes.values()],
    )


def _product_codes(total_bits: int) -> list[ProductCode]:
    """Return every tested way to divide some bits between shape and gain, from the fewest shape bits."""
    codes = []
    for shape_bits in range(MOST_PART_BITS + 1):
        gain_bits = total_bits - shape_bits
        if 0 <= gain_bits <= MOST_PART_BITS:
            codes.append(ProductCode(shape_bits, gain_bits))
    return codes


def _rate_lines(errors: _Errors, criterion: Criterion) -> dict[str, Series]:
    """Return, by name, a series of error against rate for each pairing and for the best product code."""
    least_bits = 1 if criterion == "entropy" else 0  # with one codeword, every token's entropy is 0
    lines = {}
    for pairing in PAIRINGS:
        name = f"{pairing.measure} on {pairing.codebook}"
        codes = {bits: SingleCode(pairing, bits) for bits in range(least_bits, MOST_BITS + 1)}
        lines[name] = _error_series(name, codes, errors, criterion)

    best_products = {}
    for total_bits in range(least_bits, 2 * MOST_PART_BITS + 1):
        best_products[total_bits] = min(_product_codes(total_bits), key=lambda code: errors[criterion][code])
    lines[_BEST_PRODUCT] = _error_series(_BEST_PRODUCT, best_products, errors, criterion)
    return lines


def _rate_figure(lines: Mapping[str, Series], criterion: Criterion) -> Figure:
    paper = Series.from_points("Paper: IS on IS", _PAPER_ERRORS[criterion], style="paper")
    return Figure(
        f"VQ error by {criterion} (figure {_FIGURE_NUMBERS[criterion]})",
        x="Bits",
        y="Error (%)",
        series=[*lines.values(), paper],
        note=CHOSEN_ON_TEST,
    )


def _product_figure(errors: _Errors) -> Figure:
    """Plot the product codes' error against their shape bits, with a line for each total rate."""
    lines = []
    for total_bits in range(2, 2 * MOST_PART_BITS):
        codes = {code.shape_bits: code for code in _product_codes(total_bits)}
        lines.append(_error_series(f"{total_bits} bits in all", codes, errors, "distortion"))
    return Figure(
        "Product code VQ error (figure 14)",
        x="Shape bits",
        y="Error (%)",
        series=lines,
        note="The paper did best with one bit of gain.",
    )


def _confusions(halves: Halves, scores: np.ndarray, criterion: Criterion) -> Grid:
    """Return the confusion matrix that the paper's Table II shows, from the scores with that table's code."""
    counts = confusion_matrix(halves.test.labels, scores.argmax(axis=1), len(halves.classes))
    bits = _TABLE_II_CODE.bits
    paper_error = _PAPER_ERRORS[criterion][bits]
    note = f"IS on IS at {bits} bits: {halves.error(scores):.1f}% error; the paper had {paper_error}%."
    return confusion_grid(f"VQ confusions by {criterion} (Table II)", halves.classes, counts, note)


def _least_error(lines: Mapping[str, Series]) -> float:
    return min(min(line.y) for line in lines.values())


def _mean_error(line: Series) -> float:
    """Return a line's mean error over the rates from 1 bit to `MOST_BITS`."""
    errors = [error for bits, error in zip(line.x, line.y, strict=True) if 1 <= bits <= MOST_BITS]
    return float(np.mean(errors))


def _findings(by_distortion: Mapping[str, Series], by_entropy: Mapping[str, Series]) -> list[Finding]:
    """Judge the paper's conclusions about VQ classifiers, from each criterion's lines of error against rate."""
    least_by_distortion = _least_error(by_distortion)
    least_by_entropy = _least_error(by_entropy)
    at_least_rate, *_, at_greatest_rate = by_entropy["IS on IS"].y
    product_mean = _mean_error(by_distortion[_BEST_PRODUCT])
    pairing_mean = min(_mean_error(line) for name, line in by_distortion.items() if name != _BEST_PRODUCT)
    return [
        Finding(
            "Entropy is the best VQ criterion.",
            held=least_by_entropy < least_by_distortion,
            evidence=f"Least error {least_by_entropy:.1f}% by entropy, {least_by_distortion:.1f}% by distortion.",
        ),
        Finding(
            "The entropy criterion improves with rate.",
            held=at_greatest_rate < at_least_rate,
            evidence=f"IS on IS: {at_least_rate:.1f}% error at 1 bit, {at_greatest_rate:.1f}% at {MOST_BITS}.",
        ),
        Finding(
            "Product codes are the best VQ across rates.",
            held=product_mean <= pairing_mean,
            evidence=(
                f"Mean error over 1 to {MOST_BITS} bits {product_mean:.1f}%, "
                f"against {pairing_mean:.1f}% for the best pairing."
            ),
        ),
    ]
