"""The command that runs the vocoder, and encodes and decodes its bit stream."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..common.errors import UsageError, naming
from .console import progress_bar, say, skipping
from .model_commands import load
from .options import AsJson, Assignments, Overwrite, assigned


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
    from ..vocoder import bit_stream as bits
    from ..vocoder.books import load_book, save_book, train_books
    from ..vocoder.settings import VocoderSettings
    from ..vocoder.vocode import vocode

    changes, decoding = assigned(settings), source.suffix.lower() == bits.SUFFIX
    chosen, targets = (
        VocoderSettings.parse(changes),
        [path for path in (output, save_codebook, bit_stream) if path],
    )
    if (codebook and (codebook_from or changes.keys() - {"excitation"})) or len(
        {path.absolute() for path in targets}
    ) < len(targets):
        raise UsageError(
            "a saved --codebook brings its own settings" if codebook else "each output needs a name of its own"
        )
    if (decoding or save_codebook or bit_stream) and not (codebook or codebook_from):
        raise UsageError("a bit stream or a saved codebook needs --codebook or --codebook-from")
    for path in targets:
        refuse_input(path, [source, codebook, codebook_from])
        if not overwrite:
            refuse_existing(path)
    with skipping() as problems:
        clip, book = None if decoding else read_clip(source), codebook and load_book(codebook)
        if codebook_from:
            with progress_bar() as progress:
                loaded = load(codebook_from, problems, progress.part(0, 0.3))
                book = train_books(loaded.tokens, chosen, loaded.cache, problems, progress.part(0.3, 1))[-1]
            if source.exists() and any(
                source.samefile(path) for path in {t.recording.path for t in loaded.tokens} if path.exists()
            ):
                say(f"{source} is among the sounds that trained the codebook.")
        if clip is None:
            assert book
            sound, figures, encoded = (
                bits.decode_file(source, book),
                {"bits_per_second": book.settings.bit_rate(True)},
                None,
            )
        else:
            with naming(source):
                result = vocode(clip, chosen, book)
            sound, figures, encoded = result.output(), result.figures, result.encoded
        write_audio(output, sound, overwrite)
        if book and save_codebook:
            save_book(book, save_codebook, overwrite)
        if book and encoded and bit_stream:
            write_bytes(bit_stream, bits.pack(encoded, book), overwrite)
        print(
            json.dumps(figures)
            if as_json
            else "\n".join(f"{name.replace('_', ' ')}: {value:,.2f}" for name, value in figures.items())
        )
