"""The command that runs the vocoder, and encodes and decodes its bit stream."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..common.errors import UsageError, naming
from .console import progress_bar, reporting_skipped, say
from .loading import load_with_notes
from .options import AsJson, Assignments, Overwrite, parse_assignments

if TYPE_CHECKING:
    from ..vocoder.books import Book
    from ..vocoder.settings import VocoderSettings


def vocode(
    source: Annotated[Path, Argument(metavar="IN", help="An audio file, or a .emvq bit stream to decode.")],
    output: Annotated[Path, Argument(metavar="OUT", help="The WAV or FLAC file to write.")],
    codebook_from: Annotated[
        Path | None, Option(metavar="SOURCE", help="Train a codebook on these tokens.")
    ] = None,
    codebook: Annotated[
        Path | None, Option(metavar="FILE", help="Use a saved codebook, with its settings.")
    ] = None,
    save_codebook: Annotated[Path | None, Option(metavar="FILE", help="Write the codebook.")] = None,
    bit_stream: Annotated[Path | None, Option(metavar="FILE", help="Write the packed indices.")] = None,
    settings: Assignments = None,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Resynthesise a sound by LPC, or by LPC/VQ when given a codebook."""
    from ..audio.reader import read_clip
    from ..audio.writer import write_audio
    from ..common.files import refuse_existing, refuse_input, write_bytes
    from ..vocoder.bit_stream import SUFFIX, decode_file, pack
    from ..vocoder.books import load_book, save_book
    from ..vocoder.settings import VocoderSettings
    from ..vocoder.vocode import vocode as vocode_clip

    changes = parse_assignments(settings)
    vocoder_settings = VocoderSettings.parse(changes)
    decoding = source.suffix.lower() == SUFFIX
    outputs = [path for path in (output, save_codebook, bit_stream) if path]

    changes_codebook_settings = any(name != "excitation" for name in changes)
    if codebook and (codebook_from or changes_codebook_settings):
        raise UsageError("a saved --codebook brings its own settings")
    if decoding and (bit_stream or "excitation" in changes):
        raise UsageError("--bit-stream and --set excitation need a sound as the input, not a bit stream")
    distinct_outputs = {path.absolute() for path in outputs}
    if len(distinct_outputs) < len(outputs):
        raise UsageError("each output needs a name of its own")
    needs_codebook = decoding or save_codebook or bit_stream
    if needs_codebook and not codebook and not codebook_from:
        raise UsageError("a bit stream or a saved codebook needs --codebook or --codebook-from")
    for path in outputs:
        refuse_input(path, [source, codebook, codebook_from])
        if not overwrite:
            refuse_existing(path)

    with reporting_skipped() as problems:
        # The sound is read first, so that a bad file is refused before a codebook is trained.
        clip = None if decoding else read_clip(source)
        book = None
        if codebook:
            book = load_book(codebook)
        elif codebook_from:
            book = _train_codebook(codebook_from, vocoder_settings, source, problems)

        if clip is None:
            assert book  # decoding without a codebook was refused above
            sound = decode_file(source, book)
            figures = {"bits_per_second": book.settings.bit_rate(quantised=True)}
            encoded = None
        else:
            with naming(source):
                result = vocode_clip(clip, vocoder_settings, book)
            sound = result.output()
            figures = result.figures
            encoded = result.encoded

        write_audio(output, sound, overwrite)
        if book and save_codebook:
            save_book(book, save_codebook, overwrite)
        if book and encoded and bit_stream:
            write_bytes(bit_stream, pack(encoded, book), overwrite)
        _print_figures(figures, as_json)


def _train_codebook(source: Path, settings: "VocoderSettings", input_file: Path, problems: list[str]) -> "Book":
    """Train a codebook on the tokens of `source`, and warn if the file to be vocoded is among their recordings."""
    from ..vocoder.books import train_books

    with progress_bar() as progress:
        data = load_with_notes(source, problems, progress.part(0, 0.3))
        books_by_size = train_books(data, settings, skip_bad=True, progress=progress.part(0.3, 1))
    problems += books_by_size[-1].problems
    training_files = {token.recording.path for token in data.tokens}
    if input_file.exists() and any(path.exists() and input_file.samefile(path) for path in training_files):
        say(f"{input_file} is among the sounds that trained the codebook.")
    return books_by_size[-1]


def _print_figures(figures: dict[str, float], as_json: bool) -> None:
    """Print the vocoder's figures as one JSON object, or one to a line."""
    if as_json:
        print(json.dumps(figures))
        return
    for name, value in figures.items():
        print(f"{name.replace('_', ' ')}: {value:,.2f}")
