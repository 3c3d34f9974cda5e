"""The vocoder's settings. The defaults are Woodard's: 7 bits for each 6.4 ms frame."""

from typing import Literal, Self

import numpy as np

from ..common.settings import setting
from ..dsp.lpc_front_end import LpcSettings

_UNQUANTISED_BITS = 12  # counted for each coefficient and for the gain when there is no codebook
_WHEN_STANDARD = {"codebook": ("standard",)}
_WHEN_PRODUCT = {"codebook": ("product",)}


class VocoderSettings(LpcSettings):
    """How the vocoder analyses, quantises and synthesises a sound. Give the settings by keyword.

    Parameters
    ----------
    codebook : {"standard", "product"}, default "standard"
        Whether a frame gets one codeword for its spectrum and gain together, or one for each.
    bits : int, default 7
        The size of a standard codebook, from 1 to 9. It has ``2**bits`` codewords.
    shape_bits, gain_bits : int, default 3 and 4
        The sizes of the two parts of a product codebook, each from 1 to 9.
    excitation : {"noise", "residual"}, default "noise"
        What drives the synthesis filter. The residual gives back the input, and is not counted in the bit rate.
    follow_level : bool, default True
        Whether codewords are also chosen to match each frame's power. False gives Woodard's search.
    trim : float, default 60
        Frames at a token's ends that are this many dB below its strongest do not train the codebook.
    rate : int, default 10000
        The vocoder's sample rate in Hz. A sound whose own rate is lower keeps it, unless a codebook is used.
    cutoff : float, default 0.4
        The low-pass edge as a share of the rate. At 0.5 there is no low-pass.
    order : int, default 4
        The number of poles in each frame's model.
    frame : int, default 64
        The length of a frame in samples.
    overlap : int, default 0
        The percentage of each frame that is shared with the next.
    window : str, default "hamming"
        The taper applied to each frame.
    pre_emphasis : float, default 0
        The coefficient of the pre-emphasis filter. At 0 there is none.

    Examples
    --------
    >>> em.VocoderSettings().bit_rate(quantised=True)
    1093.75
    >>> em.VocoderSettings(codebook="product", gain_bits=5).index_bits
    (3, 5)
    """

    trim: float = setting(
        60.0, "Trim", "Ends this far below the peak do not train the codebook.", 6, 200, unit="dB", advanced=True
    )
    codebook: Literal["standard", "product"] = setting(
        "standard", "Codebook", "One codeword for spectrum and gain together, or one for each."
    )
    bits: int = setting(7, "Size", "Each bit doubles the codewords.", 1, 9, unit="bits", when=_WHEN_STANDARD)
    shape_bits: int = setting(3, "Shape", "Size of the shape codebook.", 1, 9, unit="bits", when=_WHEN_PRODUCT)
    gain_bits: int = setting(4, "Gain", "Size of the gain codebook.", 1, 9, unit="bits", when=_WHEN_PRODUCT)
    excitation: Literal["noise", "residual"] = setting(
        "noise",
        "Excitation",
        "Noise, as in the paper; or the residual, which gives back the input and is not in the bit rate.",
    )
    follow_level: bool = setting(
        True,
        "Follow level",
        "Also choose codewords by the level, and make up in one frame what the last missed. Off is the paper's search.",
    )

    @property
    def index_bits(self) -> tuple[int, ...]:
        """The bits in each of a frame's indices: one index for a standard code, or shape and gain."""
        if self.codebook == "product":
            return (self.shape_bits, self.gain_bits)
        return (self.bits,)

    def with_size(self, bits: int) -> Self:
        """Return these settings with another size of codebook. For a product code, it is the gain's size."""
        if self.codebook == "product":
            return self.changed(gain_bits=bits)
        return self.changed(bits=bits)

    def bit_rate(self, quantised: bool) -> float:
        """Return the bits a second with a codebook or, if not `quantised`, with 12 bits for each parameter."""
        bits_per_frame = sum(self.index_bits) if quantised else _UNQUANTISED_BITS * (self.order + 1)
        return bits_per_frame * self.rate / self.hop

    def window_energy(self) -> float:
        """Return the window's sum of squares, which is the ratio of a windowed frame's energy to its power."""
        return np.square(self.taper()).sum()
