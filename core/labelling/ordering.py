"""What to hear next."""

import math
from collections.abc import Iterable, Sequence

from ..dataset.token import Token
from ..project.contents import Contents
from .doubts import find_doubts
from .guesses import Guesses
from .learner import RunningModel
from .proposals import proposed_class


def in_order_of_time(sounds: Iterable[Token]) -> list[Token]:
    """Return the sounds by recording, and within each by their start."""
    # Two stable sorts on plain numbers are much quicker than one on pairs.
    by_start = sorted(sounds, key=lambda sound: sound.start)
    return sorted(by_start, key=lambda sound: sound.recording.id)


def most_useful_first(sounds: Iterable[Token], guesses: Guesses) -> list[Token]:
    """Order sounds by how much their labels would teach.

    Parameters
    ----------
    sounds : iterable of Token
        Such as a project's `contents.sound_list()`.
    guesses : mapping
        The `guesses` of a `RefitLoop` round.

    Returns
    -------
    list of Token
        First the unlabelled sounds, from those that the model finds hardest to tell apart; then the rest.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.set_label(project, ids[-1:], "")
    ...     guesses = em.RefitLoop().run_round(project).guesses
    ...     em.most_useful_first(project.contents.sound_list(), guesses)[0].id == ids[-1]
    True
    """

    def rank(sound: Token) -> tuple[bool, float]:
        guess = guesses.get(sound.id)
        return sound.is_decided, guess.margin if guess else math.inf

    return sorted(in_order_of_time(sounds), key=rank)


def most_confident_first(sounds: Iterable[Token], contents: Contents, guesses: Guesses) -> list[Token]:
    """Order sounds by the confidence of their proposed classes. Those that have none come last."""
    return sorted(
        in_order_of_time(sounds), key=lambda sound: -(proposed_class(contents, sound, guesses).confidence or 0)
    )


def reranked_after(current_id: int, ids: Sequence[int], contents: Contents, guesses: Guesses) -> list[int]:
    """Put the ids after the current one in order of usefulness. Those that the operator has passed stay in place."""
    passed = ids.index(current_id) + 1
    ahead = [contents.sounds[sound_id] for sound_id in ids[passed:] if sound_id in contents.sounds]
    return [*ids[:passed], *(sound.id for sound in most_useful_first(ahead, guesses))]


def most_doubtful_first(sounds: Iterable[Token], running_model: RunningModel | None) -> list[Token]:
    """Return first the tokens whose labels are likeliest to be wrong, and last the unlabelled sounds."""
    doubts = find_doubts(running_model) if running_model else {}

    def rank(sound: Token) -> float:
        doubt = doubts.get(sound.id)
        return doubt.margin if doubt else math.inf

    return sorted(in_order_of_time(sounds), key=rank)
