"""A pane for the progress of long work."""

import time

from rich.text import Text

from dstui.app.widgets.literal import literal
from dstui.app.widgets.pane import Pane
from dstui.progress import Progress
from dstui.reports.sheet import duration
from dstui.words import Styled, from_parts


def bar(done: int, total: int, width: int) -> Styled:
    filled = width * done // max(1, total)
    return from_parts([("■" * filled, "accent"), ("·" * (width - filled), "faint")])


class ProgressPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._progress: Progress | None = None
        self._started = 0.0

    def show(self, title: str, progress: Progress | None, started: float) -> None:
        self._progress, self._started = progress, started
        self.caption(title)
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        now = self._progress or Progress("Start the workers", 0, 1)
        elapsed, left = time.monotonic() - self._started, now.seconds_left
        if left is None and not now.models and now.total > 100 and now.done > now.total / 10:
            left = elapsed * (now.total - now.done) / now.done
        count = (
            f"{now.done:,}/{now.total:,}" if now.models else f"{now.done / max(1, now.total):.0%}"
        )
        words = [f"{duration(elapsed)} so far", left and f"about {duration(left)} left", now.note]
        filled = bar(now.done, now.total, max(4, width - 32))
        return [
            self.look.text(f" {now.stage:18}" + filled + f" {count}"),
            literal(" " + ", ".join(str(word) for word in words if word)),
        ]
