"""Messages about a table, made fit to be kept in a run that may be passed on."""

import re
from collections.abc import Collection

from dstui.tables.wording import quoted

_EXAMPLE = re.compile(r"such as (?:'.{0,40}?'|\S+) on line")
_QUOTED = re.compile(r"(?<!\w)'.{0,40}?'(?![^\s,.;:)])")


def without_cells(message: str, public: Collection[str]) -> str:
    """A cell may be anything, such as an address. Its line stays, and so does what is `public`."""
    message = _EXAMPLE.sub("such as the one on line", message)

    def shown(match: re.Match[str]) -> str:
        text = match[0]
        if text[1:-1] in public or not _letters(text):
            return text
        return text if any(_letters(text) == _letters(quoted(own)) for own in public) else "'…'"

    return _QUOTED.sub(shown, message)


def _letters(text: str) -> str:
    """So that another spelling of a public value is public too."""
    return re.sub(r"[\W_]", "", text).casefold()
