"""Reading any label file or manifest. The format is recognised by the content, not by the file's name."""

from pathlib import Path

from ...common import limits
from ...common.errors import EarmarkError
from ...common.files import as_path
from .entry import Labels
from .headed import read_headed
from .headless import read_headless
from .tables import read_text
from .textgrid import read_textgrid

LABEL_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".ann", ".lab", ".textgrid"})
_MOST_LINES = 10 * limits.TOKENS  # some formats take several lines for each token


class NotLabels(EarmarkError):
    """Raised for text that is in none of the label formats, such as a licence or a transcript."""


def read_labels(path: Path | str, column: str = "") -> Labels:
    """Read a label file or manifest. `column` names the label's column or tier, if it is not the usual one."""
    return parse_labels(read_text(as_path(path)), column)


def parse_labels(text: str, column: str = "") -> Labels:
    """Parse the text of a label file or manifest, or raise NotLabels if it is in no known format."""
    if text.count("\n") > _MOST_LINES:
        raise EarmarkError(f"has more lines than the limit of {limits.TOKENS:,} tokens allows")
    labels = read_textgrid(text, column) or read_headed(text, column) or read_headless(text)
    if labels is None:
        raise NotLabels(
            "holds no labels: it has neither the columns 'file' and 'label', nor rows of start and end times"
        )
    return labels
