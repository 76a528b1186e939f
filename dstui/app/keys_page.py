"""Writes the tables of docs/keys.md from the guides: python -m dstui.app.keys_page docs/keys.md"""

import sys
from itertools import groupby
from pathlib import Path

from dstui.app.steps.guides import GUIDES

_FIRST, _AFTER = "## Anywhere", "## The terminal"
_TITLES = {"app": "Anywhere", "table": "Any table"}


def refreshed(page: str) -> str:
    """The page with new tables between its opening and its last section."""
    lines = []
    for step, guides in groupby(GUIDES, key=lambda guide: guide.step):
        lines += [f"## {_TITLES.get(step, step.title())}", "", "| Key | Action |", "|---|---|"]
        for key in (key for guide in guides for key in guide.keys):
            names = " ".join(f"`{name}`" for name in key.names)
            lines.append(f"| {names} | {key.meaning} |")
        lines.append("")
    return page[: page.index(_FIRST)] + "\n".join([*lines, page[page.index(_AFTER) :]])


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text("utf-8")), "utf-8")
