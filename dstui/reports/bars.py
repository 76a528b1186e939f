"""An estimate with its interval, as places from 0 to 1, and drawn in characters."""

from dataclasses import dataclass
from itertools import groupby

from dstui.words import Part, Styled, Tone, from_parts

_EIGHTHS = " ▏▎▍▌▋▊▉"


@dataclass(frozen=True)
class Bar:
    """Without an interval, it is a solid bar from the left. `reference` is a value to beat."""

    estimate: float
    interval: tuple[float, float] | None = None
    reference: float | None = None
    higher_is_better: bool = True

    @property
    def tone(self) -> Tone:
        """Good or bad only where the whole interval is on one side of the reference."""
        if self.interval is None or self.reference is None:
            return "accent"
        low, high = self.interval
        if low <= self.reference <= high:
            return "accent"
        return "good" if (low > self.reference) == self.higher_is_better else "bad"

    def drawn(self, width: int) -> Styled:
        def at(place: float) -> int:
            return round(min(1, max(0, place)) * (width - 1))

        cells: list[Part] = [("·" if self.interval else " ", "faint")] * width
        if self.interval:
            low, high = map(at, self.interval)
            cells[low : high + 1] = [("━", self.tone)] * (high + 1 - low)
        else:
            whole, eighths = divmod(round(min(1, max(0, self.estimate)) * width * 8), 8)
            solid = "█" * whole + _EIGHTHS[eighths].strip()
            cells[: len(solid)] = [(block, self.tone) for block in solid]
        if self.reference is not None:
            cells[at(self.reference)] = "│", "plain"
        if self.interval:
            cells[at(self.estimate)] = "●", self.tone
        runs = groupby(cells, key=lambda cell: cell[1])
        return from_parts(("".join(glyph for glyph, _ in run), tone) for tone, run in runs)
