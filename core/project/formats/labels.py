"""Any label file or manifest. Its content, not its name, says which format it is."""

from pathlib import Path

from ...common import limits
from ...common.errors import EarmarkError
from .entry import Labels
from .headed import read_headed
from .headless import read_headless
from .tables import read_text
from .textgrid import read_textgrid

LABEL_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".ann", ".lab", ".textgrid"})


class NotLabels(EarmarkError):
    """Text in none of the formats, such as a licence or a transcript."""


def read_labels(path: Path | str, column: str = "") -> Labels:
    """`column` names the column or tier that holds the label, if the usual one is not wanted."""
    return parse_labels(read_text(Path(path)), column)


def parse_labels(text: str, column: str = "") -> Labels:
    if text.count("\n") > 10 * limits.TOKENS:
        raise EarmarkError(f"has more lines than the limit of {limits.TOKENS:,} tokens allows")
    if found := read_textgrid(text, column) or read_headed(text, column) or read_headless(text):
        return found
    raise NotLabels(
        "holds no labels: it has neither the columns 'file' and 'label', nor rows of start and end times"
    )
