"""Adding imported recordings and tokens to what a project has, without adding anything twice."""

from collections import Counter, defaultdict

from ...common.files import readable
from ...common.words import listed
from ...dataset.proposal import proposal_at
from ...dataset.recording import Recording
from ...dataset.token import Token
from ..contents import ImportMark
from ..formats.entry import Entry, TokenRow
from ..transaction import Edit
from .gathering import SourceFile
from .report import ImportReport

_INSTANT_LEAD_SECONDS = 0.05  # an instant may be marked this long before its sound


class Merger:
    """Adds files to one edit. It keeps its own indexes, because an edit's snapshot does not show what was added."""

    def __init__(self, edit: Edit, report: ImportReport) -> None:
        self._edit = edit
        self._report = report
        contents = edit.contents
        self._recordings = {recording.digest: recording for recording in contents.recordings.values()}
        self._marks = {(mark.recording_id, mark.signature) for mark in contents.imported.values()}
        self._proposed_spans = {
            proposal.id: proposal
            for proposal in contents.proposals.values()
            if contents.is_proposed_span(proposal.id)
        }
        # Both are keyed by recording id first. The second holds only what the project had before this import.
        self._by_place: dict[tuple[int, str], dict[int, Token]] = defaultdict(dict)
        self._earlier_by_span: dict[tuple[int, str], list[Token]] = defaultdict(list)
        self._imported_spans: dict[tuple[int, str], list[Token]] = defaultdict(list)  # by recording id and label
        for sound in contents.sounds.values():
            if sound.label and sound.origin == "imported" and not sound.is_instant:
                self._imported_spans[sound.recording.id, sound.label].append(sound)
            self._by_place[sound.recording.id, _place(sound)][sound.id] = sound
            self._earlier_by_span[sound.recording.id, _times(sound)].append(sound)

    def add_file(self, file: SourceFile, offered: Recording, fitted: list[TokenRow]) -> Recording:
        """Add one audio file, as the recording `offered`, with its tokens. Return the project's recording of it."""
        is_new = offered.digest not in self._recordings and not offered.id
        recording = self._add_recording(file, offered)
        self._report.recording_ids[file.path] = recording.id
        if recording.storage == "removed":
            self._note(file, "was removed from this project, and stays removed")
            return recording
        if not (is_new or file.entries or file.folder_label):
            self._report.known += len(fitted)  # the same audio again, with nothing said about it
            return recording
        file_name = readable(file.path.name)
        source = "" if file_name == recording.name else file_name
        occurrences: Counter[str] = Counter()  # a label file may hold the same event twice
        for token, entry in fitted:
            token = token._replace(recording=recording, source=source)
            place = _place(token)
            description = f"{place} {token.label}"
            occurrences[description] += 1
            self._add_token(file, token, entry, place, occurrences[description])
        return recording

    def _add_recording(self, file: SourceFile, offered: Recording) -> Recording:
        """Return the project's recording of this audio, adding it or restoring its missing file if need be."""
        earlier = self._edit.contents.recordings
        if offered.id in earlier:
            return earlier[offered.id]
        recording = self._recordings.get(offered.digest)
        if recording is None:
            recording = self._edit.add(offered)
            self._recordings[recording.digest] = recording
            self._report.recordings.append(recording)
        elif recording.id in earlier and recording.storage != "removed":
            recording = self._edit.put(recording._replace(path=offered.path, storage=offered.storage))
            self._note(file, "restored this recording's missing audio")
        return recording

    def _add_token(self, file: SourceFile, token: Token, entry: Entry, place: str, occurrence: int) -> None:
        """`occurrence` is 1 for the first token in its file with this place and label, 2 for the second, and so on."""
        here = self._by_place[token.recording.id, place]
        self._fill_in_groups(token, place, here)
        if not self._is_new(token, place, here, occurrence):
            self._report.known += 1
            return
        if entry.status == "proposed":
            proposal = self._edit.add(proposal_at(token, "file", entry.proposal, entry.confidence))
            self._proposed_spans[proposal.id] = proposal
            here[proposal.id] = proposal.as_token()
            self._report.proposals.append(proposal.id)
            return
        token = self._write_token(token, here, occurrence)
        if entry.proposal:
            self._edit.put(proposal_at(token, "file", entry.proposal, entry.confidence))
        here[token.id] = token
        self._report.tokens.append(token.id)
        labels = sorted({other.label for other in here.values() if other.label})
        if len(labels) > 1 and not token.is_instant:  # two things are often struck at once
            name = token._replace(source="").name
            self._note(file, f"the same audio as {name} has the labels {listed(labels)}; each token was kept")

    def _is_new(self, token: Token, place: str, here: dict[int, Token], occurrence: int) -> bool:
        """Whether a token is neither in the project nor was ever imported. It is marked as imported from now on."""
        if token.is_instant and self._lies_in_an_imported_span(token):
            return False
        if not here:
            # Some formats hold no band or channel, or must name one, and still describe the same token.
            for other in self._earlier_by_span.get((token.recording.id, _times(token)), []):
                if other.label == token.label and _channels_and_bands_agree(token, other):
                    return False
        if not self._add_mark(token.recording.id, f"{occurrence} {place} {token.label}"):
            return False
        # An unlabelled token adds nothing to any token in the same place.
        equivalents = [other for other in here.values() if other.label == token.label or not token.label]
        return len(equivalents) < occurrence

    def _lies_in_an_imported_span(self, instant: Token) -> bool:
        """Whether an instant's sound is in the project as a span, which is how format 1 stored every instant."""
        spans = self._imported_spans.get((instant.recording.id, instant.label), [])
        return any(span.start - _INSTANT_LEAD_SECONDS <= instant.start <= span.end for span in spans)

    def _write_token(self, token: Token, here: dict[int, Token], occurrence: int) -> Token:
        """Add a token; or, if an unlabelled one lies in the same place, give that one the label."""
        if token.label and occurrence == 1:
            for other in here.values():
                if not other.is_decided and other.id not in self._proposed_spans:
                    self._edit.remove_proposal(other.id)
                    group = other.group or token.group
                    note = other.note or token.note
                    return self._edit.put(token._replace(id=other.id, group=group, note=note))
        return self._edit.add(token)

    def _fill_in_groups(self, token: Token, place: str, here: dict[int, Token]) -> None:
        """Let a manifest that is imported after its audio give the tokens their groups and folds, once."""
        if not (token.group or token.fold) or not self._add_mark(token.recording.id, f"grouped {place}"):
            return
        for other in list(here.values()):
            filled = {"group": other.group or token.group, "fold": other.fold or token.fold}
            here[other.id] = other._replace(**filled)
            row = self._proposed_spans.get(other.id, other)
            self._edit.put(row._replace(**filled))

    def _add_mark(self, recording_id: int, signature: str) -> bool:
        """Record that something was imported. Return False if it had been before."""
        if (recording_id, signature) in self._marks:
            return False
        self._marks.add((recording_id, signature))
        self._edit.add(ImportMark(recording_id, signature))
        return True

    def _note(self, file: SourceFile, text: str) -> None:
        self._report.notes.append(f"{readable(file.path)}: {text}")


def _channels_and_bands_agree(one: Token, other: Token) -> bool:
    """Whether two tokens have the same channel and band, wherever both have one."""
    channels_agree = one.channel is None or other.channel is None or one.channel == other.channel
    bands_agree = one.high is None or other.high is None or one.high == other.high
    return channels_agree and bands_agree


def _place(token: Token) -> str:
    """Describe a token's span, channel and band. Saved projects hold this text, so its form must not change."""
    band = [round(edge) for edge in (token.low, token.high) if edge is not None]
    return f"{_times(token)} {token.channel} {band}"


def _times(token: Token) -> str:
    """Describe a token's span in frames. An instant's end is left out, because it moves when a neighbour is added."""
    first, _ = token.span
    return f"({first},)" if token.is_instant else str(token.span)
