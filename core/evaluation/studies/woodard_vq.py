"""Woodard's VQ classifiers, for every pairing of measure and codebook, and every product code."""

from collections.abc import Generator
from itertools import product

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dsp.distortion import Measure
from ...methods.lpc_method import joined
from ...vq.codebook import Quantised, gain_frames
from ...vq.lbg import design, design_gains
from ...vq.usage import entropies, means
from ..metrics import confusion_matrix
from ..reports.of_runs import confusion_grid
from ..reports.parts import Figure, Finding, Part, Pick, Series
from .halves import CHOSEN_ON_TEST, Halves

_PAIRINGS: list[tuple[Measure, str]] = [
    ("G", "G"),
    ("IS", "IS"),
    ("GO", "IS"),
    ("GN", "IS"),
    ("IS", "GO"),
    ("GO", "GO"),
    ("GN", "GO"),
]
_CRITERIA = "distortion", "entropy"
_PAPER = {
    "distortion": Series("Paper: IS on IS", [1, 6], [3.37, 14.2], "paper"),
    "entropy": Series("Paper: IS on IS", [6], [2.7], "paper"),
}
Key = tuple[object, object, int]
"""(measure, codebook, bits), or ("product", shape bits, gain bits)."""


def vq_classifiers(halves: Halves, progress: Progress) -> Generator[Part, None, tuple[list[Finding], float]]:
    (test, starts), quiet = joined(halves.test), progress.quiet()

    def both(coded: Quantised) -> np.ndarray:
        quiet.check()
        return np.array([-means(coded.distortion, starts), entropies(coded.indices, starts)])

    def of_class(label: int) -> dict[Key, np.ndarray]:
        frames, _ = joined(halves.train.of_class(label))
        books = {
            "G": design(gain_frames(frames.residual), "IS", 7, quiet),
            "IS": design(frames, "IS", 7, quiet),
            "GO": design(frames, "GO", 7, quiet),
        }
        found: dict[Key, np.ndarray] = {}
        for (measure, kind), bits in product(_PAIRINGS, range(8)):
            found[measure, kind, bits] = both(
                books[kind].codebooks[bits].quantise(gain_frames(test.residual) if kind == "G" else test, measure)
            )
        for shape_bits, shape in enumerate(books["GO"].codebooks[:7]):
            left = gain_frames(shape.quantise(test, "GO").residual)
            for bits, gain in enumerate(design_gains(shape, frames, 6, quiet)):
                found["product", shape_bits, bits] = found["GO", "GO", shape_bits] + both(gain.quantise(left, "G"))
        return found

    by_class = list(parallel_map(of_class, range(len(halves.train.classes)), progress))
    scores = {key: np.stack([found[key] for found in by_class], axis=2) for key in by_class[0]}
    errors = {
        name: {key: halves.error(pair[n]) for key, pair in scores.items()} for n, name in enumerate(_CRITERIA)
    }

    def series(name: str, criterion: str, x: list[int], keys: list[Key]) -> Series:
        def pick(key: Key) -> Pick:
            names = (
                ("codebook", "shape_bits", "gain_bits") if key[0] == "product" else ("measure", "codebook", "bits")
            )
            return Pick("vq", {**dict(zip(names, key, strict=True)), "criterion": criterion})

        return Series(name, x, [errors[criterion][key] for key in keys], picks=[pick(key) for key in keys])

    def products(total: int) -> list[Key]:
        return [("product", shape, total - shape) for shape in range(7) if 0 <= total - shape <= 6]

    best: dict[str, dict[str, Series]] = {}
    for part, criterion in zip("ab", _CRITERIA, strict=True):
        rates, totals = list(range(criterion == "entropy", 8)), list(range(criterion == "entropy", 13))
        lines = [series(f"{m} on {c}", criterion, rates, [(m, c, bits) for bits in rates]) for m, c in _PAIRINGS]
        lines.append(
            series(
                "Best product",
                criterion,
                totals,
                [min(products(total), key=errors[criterion].__getitem__) for total in totals],
            )
        )
        best[criterion] = {line.name: line for line in lines}
        yield Figure(
            f"VQ error by {criterion} (figure 13{part})",
            "Bits",
            "Error (%)",
            [*lines, _PAPER[criterion]],
            CHOSEN_ON_TEST,
        )
    lines = [
        series(
            f"{total} bits in all",
            "distortion",
            list(range(max(total - 6, 0), min(total, 6) + 1)),
            products(total),
        )
        for total in range(2, 12)
    ]
    yield Figure(
        "Product code VQ error (figure 14)",
        "Shape bits",
        "Error (%)",
        lines,
        "The paper did best with one bit of gain.",
    )
    for n, (criterion, paper) in enumerate(zip(_CRITERIA, (14.2, 2.7), strict=True)):
        counts = confusion_matrix(halves.truth, scores["IS", "IS", 6][n].argmax(axis=1), len(by_class))
        note = f"IS on IS at 6 bits: {errors[criterion]['IS', 'IS', 6]:.1f}% error; the paper had {paper}%."
        yield confusion_grid(f"VQ confusions by {criterion} (Table II)", halves.train.classes, counts, note)
    least = {criterion: min(min(line.y) for line in lines.values()) for criterion, lines in best.items()}
    mean = {name: float(np.mean(line.y[1:8])) for name, line in best["distortion"].items()}
    product_mean, rising = mean.pop("Best product"), best["entropy"]["IS on IS"].y
    findings = [
        (
            "Entropy is the best VQ criterion.",
            least["entropy"] < least["distortion"],
            f"Least error {least['entropy']:.1f}% by entropy, {least['distortion']:.1f}% by distortion.",
        ),
        (
            "The entropy criterion improves with rate.",
            rising[-1] < rising[0],
            f"IS on IS: {rising[0]:.1f}% error at 1 bit, {rising[-1]:.1f}% at 7.",
        ),
        (
            "Product codes are the best VQ across rates.",
            product_mean <= min(mean.values()),
            f"Mean error over 1 to 7 bits {product_mean:.1f}%, against {min(mean.values()):.1f}% for the best pairing.",
        ),
    ]
    return findings, min(least.values())
