"""The first half of Woodard's study: how well LPC and VQ describe the sounds."""

from collections.abc import Generator
from typing import Literal

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dsp.lpc import Lpc
from ...dsp.lpc_front_end import LpcSettings
from ...dsp.spectra import decibels
from ...methods.lpc_method import joined
from ...vq.codebook import Codebook, gain_frames
from ...vq.lbg import design
from ...vq.usage import entropies
from ..lpc_portrait import Portrait, portray
from ..reports.parts import Figure, Finding, Grid, Part, Series
from .halves import Halves

_RATES = list(range(1, 10))
_PAPER_IS = [1.8760, 0.7926, 0.4806, 0.3174, 0.2271, 0.1712, 0.1373, 0.1217, 0.0826]
_PAPER_PRODUCT = [1.7187, 0.6971, 0.4155, 0.3088, 0.2368, 0.1846, 0.1447, 0.1121]


def standard_and_shapes(frames: Lpc, bits: int, progress: Progress) -> list[list[Codebook]]:
    """IS codebooks of every size up to `bits`, and GO ones up to a bit fewer."""
    quiet = progress.quiet()
    jobs = [lambda: design(frames, "IS", bits, quiet), lambda: design(frames, "GO", bits - 1, quiet)]
    return list(parallel_map(lambda job: job().codebooks, jobs, progress))


def _scatter(name: str, points: np.ndarray, style: Literal["dots", "crosses"]) -> Series:
    return Series(name, points[:, 0].tolist(), points[:, 1].tolist(), style)


def coding(halves: Halves, progress: Progress) -> Generator[Part, None, tuple[list[Finding], Portrait]]:
    portrait = portray(halves.tokens, LpcSettings(rate=halves.method.rate), progress.part(0, 0.2))
    curves = {name: each.order for name, each in portrait.classes.items()}
    mean, flatness = (
        np.mean([c.residuals for c in curves.values()], axis=0),
        float(np.mean([c.flatness for c in curves.values()])),
    )
    orders = list(range(1, len(mean) + 1))
    series = [Series("All", orders, mean.tolist()), Series("Flatness", [1, orders[-1]], [flatness] * 2, "curve")]
    series += [Series(name, orders, curve.residuals.tolist(), "curve") for name, curve in curves.items()]
    note = f"Flatness {decibels(np.array(flatness)):.1f} dB, the inverse of the prediction gain."
    yield Figure("Residual against order (figure 7)", "Order", "Mean normalised residual", series, note)

    (frames, _), quiet, start = joined(halves.train.features), progress.quiet(), np.zeros(1, np.int64)
    standard, shapes = standard_and_shapes(frames, 9, progress.part(0.2, 0.7))

    def product(shape_bits: int) -> list[tuple[int, int, float, float]]:
        shape = shapes[shape_bits].quantise(frames, "GO")
        left = gain_frames(shape.residual)
        gains = design(left, "IS", 9 - shape_bits, quiet).codebooks
        return [
            (
                shape_bits,
                bits,
                float(shape.distortion.mean()),
                float(gains[bits].quantise(left, "G").distortion.mean()),
            )
            for bits in range(1, len(gains))
        ]

    products = sorted(
        (row for rows in parallel_map(product, range(1, 9), progress.part(0.7, 1)) for row in rows),
        key=lambda row: row[0] + row[1],
    )
    coded = [standard[bits].quantise(frames, "IS") for bits in _RATES]
    plain = [float(each.distortion.mean()) for each in coded]
    rows = [[1, "", "", "", "", "", plain[0], _PAPER_IS[0]]]
    rows += [
        [s + g, s, g, shape, gain, shape + gain, plain[s + g - 1], _PAPER_IS[s + g - 1]]
        for s, g, shape, gain in products
    ]
    yield Grid(
        "Distortion of the codebooks (Table I)",
        ["Bits", "Shape bits", "Gain bits", "Shape", "Gain", "Product", "IS", "Paper's IS"],
        rows,
    )
    least = [min(shape + gain for s, g, shape, gain in products if s + g == bits) for bits in _RATES[1:]]
    series = [
        Series("IS", _RATES, plain), Series("Best product", _RATES[1:], least),
        Series("Paper: IS", _RATES, _PAPER_IS, "paper"), Series("Paper: product", _RATES[1:], _PAPER_PRODUCT, "paper"),
    ]  # fmt: skip
    yield Figure("Distortion against rate (figure 8)", "Bits a frame", "Mean IS distortion", series)
    dots = [_scatter(name, each.reflection, "dots") for name, each in portrait.classes.items()]
    words = _scatter("7-bit codewords", portrait.codewords, "crosses")
    yield Figure("Reflection coefficients and codewords (figures 10 and 12)", "k₁", "k₂", [*dots, words])
    entropy = [float(entropies(each.indices, start)[0]) for each in coded]
    series = [Series("Entropy", _RATES, entropy), Series("Greatest possible", _RATES, _RATES, "curve")]
    yield Figure("Entropy against rate (figure 11)", "Bits a frame", "Entropy of the indices (bits)", series)
    share, last = float((1 - mean[3]) / (1 - mean[-1])), (plain[6] - plain[8]) / (plain[0] - plain[8] + 1e-12)
    findings = [
        (
            "Order 4 is enough.",
            share >= 0.9,
            f"It removes {share:.1%} of the energy that order {orders[-1]} does (held if 90%).",
        ),
        (
            "Distortion levels off by 7 bits.",
            last < 0.1,
            f"Two more bits give {last:.0%} of the whole fall (held if under 10%).",
        ),
        ("VQ is an efficient coder.", entropy[6] >= 6, f"The entropy at 7 bits is {entropy[6]:.1f} (held if 6)."),
    ]
    return findings, portrait
