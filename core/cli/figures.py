"""Wording that `evaluate` and `train` share."""

from typing import TYPE_CHECKING

from ..common.words import counted

if TYPE_CHECKING:
    from ..methods.finder.event_test import EventTest


def describe_tokens(count: int, synthetic: bool) -> str:
    """Return a phrase such as "1,200 tokens" or "60 synthetic tokens"."""
    return counted(count, "synthetic token" if synthetic else "token")


def event_headline(events: "EventTest", threshold: float) -> str:
    """Return two lines: the pooled event figures, and what they rest on."""
    score = events.score(threshold)
    return (
        f"Events: precision {score.precision:.1%}, recall {score.recall:.1%}, F1 {score.f1:.1%}, "
        f"{score.false_alarms_an_hour:.1f} false alarms an hour\n"
        f"At threshold {threshold:g}, on {events.basis()}."
    )
