"""The first part of Woodard's study: how well LPC and VQ describe the sounds.

A codebook's rate is its size in bits. IS is the Itakura-Saito distortion measure, GO its gain-optimised form, which
compares spectral shapes alone, and G the measure of gains alone.
"""

from collections.abc import Generator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dsp.lpc import Lpc
from ...dsp.lpc_analysis import OrderCurve
from ...dsp.spectra import decibels
from ...vq.codebook import Codebook, gain_frames
from ...vq.lbg import design
from ...vq.usage import entropies
from ..lpc_portrait import Portrait, mean_order_curve
from ..reports.parts import Figure, Grid, Part, Row, Series
from .findings import Finding
from .halves import Halves

_MOST_BITS = 9
# The paper's mean distortions, by rate.
_PAPER_IS = {1: 1.8760, 2: 0.7926, 3: 0.4806, 4: 0.3174, 5: 0.2271, 6: 0.1712, 7: 0.1373, 8: 0.1217, 9: 0.0826}
_PAPER_PRODUCT = {2: 1.7187, 3: 0.6971, 4: 0.4155, 5: 0.3088, 6: 0.2368, 7: 0.1846, 8: 0.1447, 9: 0.1121}
_TINY = 1e-12  # avoids a division by zero when the distortion does not fall at all


class Codebooks(NamedTuple):
    """Standard (IS) codebooks and shape (GO) codebooks. Each list is indexed by rate, from 0 bits."""

    standard: list[Codebook]
    shapes: list[Codebook]


class _ProductDistortion(NamedTuple):
    """The mean distortion of the shape and of the gain in one product code."""

    shape_bits: int
    gain_bits: int
    shape: float
    gain: float

    @property
    def bits(self) -> int:
        return self.shape_bits + self.gain_bits

    @property
    def total(self) -> float:
        return self.shape + self.gain


def design_codebooks(frames: Lpc, bits: int, progress: Progress) -> Codebooks:
    """Design standard codebooks of every rate up to `bits`, and shape codebooks of every rate below it."""
    jobs = [
        partial(design, frames, "IS", bits, progress.quiet()),
        partial(design, frames, "GO", bits - 1, progress.quiet()),
    ]
    standard, shapes = parallel_map(lambda job: job(), jobs, progress)
    return Codebooks(standard.codebooks, shapes.codebooks)


def coding_experiments(
    halves: Halves, portrait: Portrait, progress: Progress
) -> Generator[Part, None, list[Finding]]:
    """Yield the tables and figures about coding the training half, and then return the findings."""
    order_curve = mean_order_curve([of_class.order for of_class in portrait.classes.values()])
    yield _order_figure(order_curve, portrait)

    frames, _ = halves.train.frames()
    codebooks = design_codebooks(frames, _MOST_BITS, progress.part(0, 0.625))
    products = _product_distortions(frames, codebooks.shapes, progress.part(0.625, 1))
    distortion: dict[int, float] = {}
    entropy: dict[int, float] = {}
    for bits in range(1, _MOST_BITS + 1):
        coded = codebooks.standard[bits].quantise(frames, "IS")
        distortion[bits] = float(coded.distortion.mean())
        entropy[bits] = _entropy(coded.indices)

    yield _distortion_grid(distortion, products)
    yield _distortion_figure(distortion, products)
    yield _reflection_figure(portrait)
    yield _entropy_figure(entropy)
    return _findings(order_curve, distortion, entropy)


def _product_distortions(frames: Lpc, shapes: Sequence[Codebook], progress: Progress) -> list[_ProductDistortion]:
    """Measure every product code that has at least one bit each of shape and gain, in order of total rate."""
    quiet = progress.quiet()

    def with_shape(shape_bits: int) -> list[_ProductDistortion]:
        coded_shape = shapes[shape_bits].quantise(frames, "GO")
        shape_distortion = float(coded_shape.distortion.mean())
        residuals = gain_frames(coded_shape.residual)
        gains = design(residuals, "IS", _MOST_BITS - shape_bits, quiet).codebooks
        measured = []
        for gain_bits in range(1, len(gains)):
            gain_distortion = float(gains[gain_bits].quantise(residuals, "G").distortion.mean())
            measured.append(_ProductDistortion(shape_bits, gain_bits, shape_distortion, gain_distortion))
        return measured

    products = []
    for measured in parallel_map(with_shape, range(1, _MOST_BITS), progress):
        products.extend(measured)
    return sorted(products, key=lambda product: product.bits)


def _entropy(indices: np.ndarray) -> float:
    """Return the entropy in bits of all the codeword indices, taken as one sequence."""
    [entropy] = entropies(indices, starts=np.zeros(1, np.int64))
    return float(entropy)


def _order_figure(mean: OrderCurve, portrait: Portrait) -> Figure:
    """Plot the residual against the LPC order, for each class and for their mean."""
    orders = list(range(1, len(mean.residuals) + 1))
    series = [
        Series("All", orders, mean.residuals.tolist()),
        Series("Flatness", [1, orders[-1]], [mean.flatness, mean.flatness], style="curve"),
    ]
    for name, of_class in portrait.classes.items():
        series.append(Series(name, orders, of_class.order.residuals.tolist(), style="curve"))
    return Figure(
        "Residual against order (figure 7)",
        x="Order",
        y="Mean normalised residual",
        series=series,
        note=f"Flatness {decibels(np.array(mean.flatness)):.1f} dB, the inverse of the prediction gain.",
    )


def _distortion_grid(standard: Mapping[int, float], products: Sequence[_ProductDistortion]) -> Grid:
    """Tabulate each product code's distortion beside that of the standard codebook of the same rate."""
    rows: list[Row] = [[1, "", "", "", "", "", standard[1], _PAPER_IS[1]]]  # no product code has only one bit
    for product in products:
        rates = [product.bits, product.shape_bits, product.gain_bits]
        distortions = [product.shape, product.gain, product.total]
        rows.append([*rates, *distortions, standard[product.bits], _PAPER_IS[product.bits]])
    return Grid(
        "Distortion of the codebooks (Table I)",
        header=["Bits", "Shape bits", "Gain bits", "Shape", "Gain", "Product", "IS", "Paper's IS"],
        rows=rows,
    )


def _distortion_figure(standard: Mapping[int, float], products: Sequence[_ProductDistortion]) -> Figure:
    """Plot the distortion of the standard codebook and of the best product code at each rate."""
    best_product = {}
    for bits in range(2, _MOST_BITS + 1):
        best_product[bits] = min(product.total for product in products if product.bits == bits)
    series = [
        Series.from_points("IS", standard),
        Series.from_points("Best product", best_product),
        Series.from_points("Paper: IS", _PAPER_IS, style="paper"),
        Series.from_points("Paper: product", _PAPER_PRODUCT, style="paper"),
    ]
    return Figure("Distortion against rate (figure 8)", x="Bits a frame", y="Mean IS distortion", series=series)


def _reflection_figure(portrait: Portrait) -> Figure:
    """Plot the first two reflection coefficients of each class's frames, and of the codewords."""
    series = [_scatter(name, of_class.reflection, "dots") for name, of_class in portrait.classes.items()]
    series.append(_scatter("7-bit codewords", portrait.codewords, "crosses"))
    return Figure("Reflection coefficients and codewords (figures 10 and 12)", x="k₁", y="k₂", series=series)


def _scatter(name: str, points: np.ndarray, style: Literal["dots", "crosses"]) -> Series:
    """Return a series of unjoined points, from an array shaped (points, 2)."""
    return Series(name, points[:, 0].tolist(), points[:, 1].tolist(), style)


def _entropy_figure(entropy: Mapping[int, float]) -> Figure:
    rates = list(entropy)
    series = [Series.from_points("Entropy", entropy), Series("Greatest possible", rates, rates, style="curve")]
    return Figure(
        "Entropy against rate (figure 11)", x="Bits a frame", y="Entropy of the indices (bits)", series=series
    )


def _findings(curve: OrderCurve, distortion: Mapping[int, float], entropy: Mapping[int, float]) -> list[Finding]:
    """Judge the paper's conclusions about coding. The standard codebooks' distortion and entropy are by rate."""
    removed_energy = dict(enumerate(1 - curve.residuals, start=1))  # by order
    highest_order = max(removed_energy)
    order_4_share = float(removed_energy[4] / removed_energy[highest_order])
    whole_fall = distortion[1] - distortion[_MOST_BITS]
    late_share = (distortion[7] - distortion[_MOST_BITS]) / (whole_fall + _TINY)
    return [
        Finding(
            "Order 4 is enough.",
            held=order_4_share >= 0.9,
            evidence=f"It removes {order_4_share:.1%} of the energy that order {highest_order} does (held if 90%).",
        ),
        Finding(
            "Distortion levels off by 7 bits.",
            held=late_share < 0.1,
            evidence=f"Two more bits give {late_share:.0%} of the whole fall (held if under 10%).",
        ),
        Finding(
            "VQ is an efficient coder.",
            held=entropy[7] >= 6,
            evidence=f"The entropy at 7 bits is {entropy[7]:.1f} (held if 6).",
        ),
    ]
