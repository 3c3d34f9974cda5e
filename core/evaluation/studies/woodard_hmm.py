"""Woodard's HMM classifiers, over states, rates, constraints and structures."""

from collections.abc import Generator, Iterable
from typing import NamedTuple

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...hmm.model import Constraint
from ...methods.hmm import HmmSettings, Stream, encode, frame_scores, train_hmm
from ...methods.lpc_method import joined
from ...vq.codebook import Codebook, ProductCodebook
from ...vq.lbg import design_gains
from ..reports.parts import Figure, Finding, Grid, Part, Pick, Series
from .halves import CHOSEN_ON_TEST, Halves
from .woodard_coding import standard_and_shapes

_STATES = [*range(1, 11), 20]
_RATES = list(range(7))


class Design(NamedTuple):
    """The settings of one classifier."""

    structure: str
    states: int
    shape_bits: int = 0
    gain_bits: int = 0
    constraint: Constraint = "SC2"


def _scores(halves: Halves, progress: Progress) -> dict[Design, np.ndarray]:
    """Each stream is trained once; a product code's scores are the sum of two."""
    (frames, _), quiet, train = joined(halves.train.features), progress.quiet(), halves.train
    standard, shapes = standard_and_shapes(frames, 7, progress.part(0, 0.1))
    gains = list(
        parallel_map(lambda shape: design_gains(shape, frames, 6, quiet), shapes, progress.part(0.1, 0.2))
    )
    jobs: list[tuple[Design, Codebook | ProductCodebook]] = [
        (Design("standard", 0, constraint=c), standard[7]) for c in ("SC2", "SC1")
    ]
    jobs += [(Design("shape", 0, s), ProductCodebook(shapes[s], gains[s][0])) for s in _RATES]
    jobs += [(Design("gain", 0, s, g), ProductCodebook(shapes[s], gains[s][g])) for s in _RATES for g in _RATES]

    def stream(job: tuple[Design, Codebook | ProductCodebook]) -> dict[Design, np.ndarray]:
        (kind, codebook), found = job, {}
        own = [encode(codebook, train.of_class(label))[kind.structure] for label in range(len(train.classes))]
        test, bits = (
            encode(codebook, halves.test)[kind.structure],
            {"standard": 7, "shape": kind.shape_bits, "gain": kind.gain_bits}[kind.structure],
        )
        for states in _STATES[2 * (kind.constraint == "SC1") :]:
            models = [
                train_hmm(
                    symbols, Stream(kind.structure, bits, states, kind.constraint), HmmSettings().passes, quiet
                )
                for symbols in own
            ]
            found[kind._replace(states=states)] = frame_scores(models, test)
        return found

    scores = {
        key: each for found in parallel_map(stream, jobs, progress.part(0.2, 1)) for key, each in found.items()
    }
    return scores | {
        key._replace(structure="product"): each + scores[Design("shape", key.states, key.shape_bits)]
        for key, each in scores.items()
        if key.structure == "gain"
    }


def hmm_classifiers(halves: Halves, progress: Progress) -> Generator[Part, None, tuple[list[Finding], float]]:
    scores = _scores(halves, progress)
    errors = {key: halves.error(each) for key, each in scores.items()}

    def best(name: str, keys: Iterable[tuple[int, Design]]) -> Series:
        """At each x, the design with least error."""
        chosen = dict(sorted(dict(sorted(keys, key=lambda pair: -errors[pair[1]])).items()))
        return Series(
            name,
            list(chosen),
            [errors[key] for key in chosen.values()],
            picks=[Pick("hmm", key._asdict()) for key in chosen.values()],
        )

    def of(structure: str, constraint: str = "SC2") -> list[Design]:
        return [key for key in errors if (key.structure, key.constraint) == (structure, constraint)]

    families = {
        "Standard SC1": of("standard", "SC1"),
        "Standard SC2": of("standard"),
        "Shape": of("shape"),
        "Gain": of("gain"),
        "Product": of("product"),
    }
    lines = {name: best(name, ((key.states, key) for key in keys)) for name, keys in families.items()}
    paper = Series("Paper: product", [1, 5, 6, 10], [3.71] * 4, "paper")
    yield Figure(
        "HMM error against states (figure 15)", "States", "Error (%)", [*lines.values(), paper], CHOSEN_ON_TEST
    )
    shape = [
        best(f"{n} states", ((key.shape_bits, key) for key in of("shape") if key.states == n)) for n in _STATES
    ]
    yield Figure(
        "Shape HMM error (figure 16a)",
        "Shape bits",
        "Error (%)",
        shape,
        "In the paper it falls until 4 or 5 bits.",
    )
    gain = [
        best(f"{n} states", ((key.gain_bits, key) for key in of("gain") if (key.states, key.shape_bits) == (n, 5)))
        for n in _STATES
    ]
    yield Figure("Gain HMM error (figure 16b)", "Gain bits, after a 5-bit shape", "Error (%)", gain)
    rates = {
        "Shape": lambda key: key.shape_bits,
        "Gain": lambda key: key.gain_bits,
        "Product": lambda key: key.shape_bits + key.gain_bits,
    }
    by_rate = [
        best(name, ((rates.get(name, lambda _: 7)(key), key) for key in keys)) for name, keys in families.items()
    ]
    yield Figure("HMM error against rate (figure 17)", "Bits", "Error (%)", by_rate, CHOSEN_ON_TEST)
    totals = [
        best(
            f"{total} bits in all",
            ((key.shape_bits, key) for key in of("product") if key.shape_bits + key.gain_bits == total),
        )
        for total in range(2, 12)
    ]
    yield Figure(
        "Product code HMM error (figure 18)",
        "Shape bits",
        "Error (%)",
        totals,
        "The paper often did best with two bits of gain.",
    )

    rows, picks, classes, own_errors = [], {}, halves.train.classes, []
    for name in ("Standard SC1", "Standard SC2"):
        keys = families[name]
        misses = np.array(
            [
                np.bincount(halves.truth[scores[key].argmax(axis=1) != halves.truth], minlength=len(classes))
                for key in keys
            ]
        )
        chosen = [keys[index] for index in misses.argmin(axis=0)]
        own_errors.append(
            halves.error(np.column_stack([scores[key][:, label] for label, key in enumerate(chosen)]))
        )
        states = ", ".join(f"{label}:{key.states}" for label, key in zip(classes, chosen, strict=True))
        picks[len(rows), 0] = Pick("hmm", chosen[0]._asdict() | {"class_states": states})
        rows.append([name, own_errors[-1], min(lines[name].y), 5.05, states])
    yield Grid(
        "States chosen for each class",
        ["HMM", "Error %", "Best with equal states", "Paper", "States"],
        rows,
        CHOSEN_ON_TEST,
        picks=picks,
    )

    least = {name: min(line.y) for name, line in lines.items()}
    standard, alone, winner = (
        min(least["Standard SC1"], least["Standard SC2"]),
        min(least["Shape"], least["Gain"]),
        min(of("product"), key=errors.__getitem__),
    )
    spread = max(lines["Product"].y) - least["Product"]
    findings = [
        (
            "Shape and gain together beat either alone.",
            least["Product"] < alone,
            f"Least error {least['Product']:.1f}%, against {least['Shape']:.1f}% and {least['Gain']:.1f}%.",
        ),
        (
            "The product code HMM beats the standard one.",
            least["Product"] < standard,
            f"Least error {least['Product']:.1f}% against {standard:.1f}%, from far more candidates.",
        ),
        (
            "The product code hardly depends on its states.",
            spread <= 5,
            f"Its least error varies by {spread:.1f} points (held if 5 or less).",
        ),
        (
            "Shape needs more bits than gain.",
            winner.shape_bits > winner.gain_bits,
            f"The best has {winner.shape_bits} shape and {winner.gain_bits} gain bits.",
        ),
        (
            "States chosen for each class help.",
            min(own_errors) < standard,
            f"Error {min(own_errors):.1f}% against {standard:.1f}%.",
        ),
    ]
    return findings, min(least.values())
