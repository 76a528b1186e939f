"""The lines of a text file, plain or gzipped."""

import gzip
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from dstui import limits
from dstui.errors import DstuiError, SettingError
from dstui.tables.grid import check_size

# Room for the header, titles and comments of a file that is right at the limit.
SPARE_LINES = 1_000


@dataclass(frozen=True)
class TextFile:
    """`content` stands in for the file at `path`, if there is none."""

    path: Path
    encoding: str
    content: Any = None

    @property
    def name(self) -> str:
        return self.path.name

    def measure(self) -> None:
        """A pass that keeps nothing: a file past a limit stops here."""
        size = feeds = returns = unbroken = 0
        with self._open("rb") as stream:
            while block := stream.read(1 << 20):
                size += len(block)
                feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
                unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
                check_size(self.name, max(feeds, returns) - SPARE_LINES, unpacked=size)
                if unbroken > limits.MAX_LINE_LENGTH:
                    raise DstuiError(
                        f"{self.name} has a line of more than {limits.MAX_LINE_LENGTH:,} bytes, "
                        "which is the limit. Give a file with one row on each line."
                    )

    def lines(self, skipped: Collection[int] = ()) -> Iterator[str]:
        """A skipped line is blank, so that the others keep their numbers."""
        try:
            with self._open("rt", encoding=self.encoding) as stream:
                first = list(islice(stream, 1))
                if any(line.count("\0") * 4 > len(line) for line in first):
                    raise UnicodeError
                # Files that were joined end to end have a byte-order mark each.
                lines = map(str.removeprefix, chain(first, stream), repeat("\ufeff"))
                for number, line in enumerate(islice(lines, max(skipped, default=0)), 1):
                    yield "\n" if number in skipped else line
                yield from lines
        except UnicodeError as error:
            raise SettingError(
                "{} is not {} text. Name its encoding, as in {--encoding latin-1} (or cp1252, or "
                "utf-16), or save it as UTF-8.",
                self.name,
                self.encoding.removesuffix("-sig"),
            ) from error
        except LookupError as error:
            raise SettingError(
                "There is no text encoding '{}'. Give {--encoding} a name such as utf-8, latin-1, "
                "cp1252 or utf-16.",
                self.encoding,
            ) from error

    def _open(self, mode: str, **options: Any) -> IO[Any]:
        if self.content is not None:
            stream = pa.BufferReader(self.content)
            return stream if "b" in mode else io.TextIOWrapper(stream, **options)
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, mode, **options)
