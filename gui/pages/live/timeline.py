"""A scan's events over time, a lane for each class."""

from ....core.common.words import clock
from ....core.stream.scan import Timeline
from ...state import State
from ...widgets.plot import Plot, Rows


class TimelinePlot(Plot):
    def __init__(self, state: State) -> None:
        super().__init__("Events over time", "Time (s)", "")
        self._state = state
        self._shown: Timeline | None = None
        self.axis("left").setWidth(140)

    def show_timeline(self, shown: Timeline | None) -> None:
        self._shown = shown
        self.clear_lines()
        lanes = list(shown.counts.items())[::-1] if shown else []
        self.axis("left").setTicks(
            [[(lane + 0.4, f"{label[:14]} ({counts.sum():,})") for lane, (label, counts) in enumerate(lanes)]]
        )
        if shown:
            most = max(counts.max() for _, counts in lanes)
            since = f"since {shown.origin:%Y-%m-%d %H:%M}" if shown.origin else "with the files end to end"
            self.set_titles(f"Time {since}; a full bar is {most:,} in {clock(shown.edges[1])}", "")
            for lane, (label, counts) in enumerate(lanes):
                colour = self._state.colour(label)
                self.line(label, colour).setData(
                    shown.edges.repeat(2)[1:-1], lane + 0.8 * counts.repeat(2) / most, fillLevel=lane, brush=colour
                )

    def table(self) -> Rows:
        if self._shown:
            yield "From (s)", *self._shown.counts
            yield from zip(
                self._shown.edges.tolist(),
                *(counts.tolist() for counts in self._shown.counts.values()),
                strict=False,
            )
