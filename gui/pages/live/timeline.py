"""A plot of a scan's events over time."""

from ....core.common.words import clock
from ....core.stream.timeline import Timeline
from ...state import State
from ...widgets.plot import Plot, Rows

_FULL_BAR_HEIGHT = 0.8  # lanes are 1 apart, so this leaves a gap between them
_MOST_LABEL_CHARACTERS = 14


class TimelinePlot(Plot):
    """Draws a histogram of event times for each class, each in a horizontal lane of its own."""

    def __init__(self, state: State) -> None:
        super().__init__("Events over time", "Time (s)", "")
        self._state = state
        self._timeline: Timeline | None = None
        self.axis("left").setWidth(140)

    def show_timeline(self, timeline: Timeline | None) -> None:
        """Draw a timeline, with its first class at the top. None empties the plot."""
        self._timeline = timeline
        self.clear_lines()
        if timeline is None:
            self.axis("left").setTicks([[]])
            return

        highest_count = max(counts.max() for counts in timeline.counts.values())
        # A bin is drawn as a level step, with one point at its left edge and one at its right.
        step_times = timeline.edges.repeat(2)[1:-1]
        ticks = []
        for lane, label in enumerate(reversed(timeline.counts)):
            counts = timeline.counts[label]
            step_heights = lane + _FULL_BAR_HEIGHT * counts.repeat(2) / highest_count
            colour = self._state.colour(label)
            curve = self.line(label, colour)
            curve.setData(step_times, step_heights, fillLevel=lane, brush=colour)
            tick_text = f"{label[:_MOST_LABEL_CHARACTERS]} ({counts.sum():,})"
            ticks.append((lane + _FULL_BAR_HEIGHT / 2, tick_text))
        self.axis("left").setTicks([ticks])

        since = f"since {timeline.origin:%Y-%m-%d %H:%M}" if timeline.origin else "with the files end to end"
        bin_seconds = timeline.edges[1]
        self.set_titles(f"Time {since}; a full bar is {highest_count:,} in {clock(bin_seconds)}", "")

    def table(self) -> Rows:
        """Yield a header and then each bin's start and its count for each class, for export as CSV."""
        if self._timeline is None:
            return
        yield "From (s)", *self._timeline.counts
        bin_starts = self._timeline.edges[:-1].tolist()
        count_columns = [counts.tolist() for counts in self._timeline.counts.values()]
        yield from zip(bin_starts, *count_columns, strict=True)
