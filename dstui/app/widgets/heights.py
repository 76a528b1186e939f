"""Panes that share a height, so that none is half empty while another hides rows."""

from collections.abc import Sequence

from textual.containers import Vertical

from dstui.app.widgets.pane import Pane

_BORDER = 2


def shares(needs: Sequence[int], total: int) -> list[int]:
    """Each gets what it needs or its part of what is left, and the first the largest part.

    What nobody needs is spread evenly.
    """
    parts = {i: 2 if i else 3 for i in range(len(needs))}
    given, left = [0] * len(needs), total
    for i in sorted(parts, key=lambda i: (needs[i] / parts[i], -i)):
        given[i] = min(needs[i], left * parts[i] // sum(parts.values()))
        left -= given[i]
        del parts[i]
    return [own + (left + i) // len(needs) for i, own in enumerate(given)]


class Stack(Vertical, inherit_bindings=False):
    def share(self) -> None:
        """Call it when what the panes hold has changed."""
        panes = [pane for pane in self.children if isinstance(pane, Pane) and pane.display]
        width, height = self.size
        needs = [pane.lines_needed(max(1, width - _BORDER), height) + _BORDER for pane in panes]
        for pane, lines in zip(panes, shares(needs, height), strict=True):
            pane.styles.height = f"{max(1, lines)}fr"  # in proportion, until a resize has settled

    def on_resize(self) -> None:
        self.share()
