"""The vocoder's settings. The defaults are Woodard's: 7 bits for each 6.4 ms frame."""

from typing import Literal

from ..common.settings import setting
from ..dsp.lpc_front_end import LpcSettings

_PRODUCT = {"codebook": ("product",)}


class VocoderSettings(LpcSettings):
    trim: float = setting(
        60.0, "Trim", "Ends this far below the peak do not train the codebook.", 6, 200, unit="dB", advanced=True
    )
    codebook: Literal["standard", "product"] = setting(
        "standard", "Codebook", "One codeword for spectrum and gain together, or one for each."
    )
    bits: int = setting(
        7, "Size", "Each bit doubles the codewords.", 1, 9, unit="bits", when={"codebook": ("standard",)}
    )
    shape_bits: int = setting(3, "Shape", "Size of the shape codebook.", 1, 9, unit="bits", when=_PRODUCT)
    gain_bits: int = setting(4, "Gain", "Size of the gain codebook.", 1, 9, unit="bits", when=_PRODUCT)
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
        return (self.shape_bits, self.gain_bits) if self.codebook == "product" else (self.bits,)

    def bit_rate(self, quantised: bool) -> float:
        """Unquantised, it counts 12 bits for each coefficient and for the gain."""
        return (sum(self.index_bits) if quantised else 12 * (self.order + 1)) * self.rate / self.hop
