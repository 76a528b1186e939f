"""The text of --predictions: names, files, and "NAME: label=COLUMN, confidence=COLUMN"."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dstui.errors import SettingError
from dstui.names import find_name, split_names
from dstui.selection.imported import Holds
from dstui.tables.answers import NO_CLASS, class_named
from dstui.tables.formats.opening import JSON, PARQUET, WORKBOOKS
from dstui.tables.wording import quoted
from dstui.words import flag

OTHER = "other"
"""The key of a column for a class that the table lacks."""

_ENDINGS = {".csv", ".tsv", ".tab", ".txt", ".arff", ".gz", *JSON, *PARQUET, *WORKBOOKS}


@dataclass
class Wanted:
    """A model as it was typed. `parts` are its KEY=COLUMN, and none leaves the columns open."""

    name: str
    parts: list[str] = field(default_factory=list)
    file: str | None = None

    def pairs(self, names: Sequence[str]) -> list[tuple[str, str]]:
        """Either side may hold an = of its own, as the class <=50K does."""
        return [_pair(part, names) or _last_pair(part) for part in self.parts]


def parse(texts: Sequence[str], names: Sequence[str], labels: Sequence[str] = ()) -> list[Wanted]:
    """The texts may already have been split at their commas, and mean the same."""
    wanted: list[Wanted] = []
    for text in whole_parts(texts, names):
        if find_name(text, names) or "=" not in text or _exists(text):
            wanted.append(_named(text, names))
            continue
        key, _ = _pair(text, names) or _last_pair(text)
        name, colon, _ = key.rpartition(": " if ": " in key else ":")
        if colon and class_named(key, labels) == NO_CLASS:
            wanted.append(_named(name.strip(), names))
            text = text[text.index(name) + len(name) + 1 :].strip()
        elif not (wanted and wanted[-1].parts):
            raise SettingError(
                "{} does not say whose column that is. Begin with the model's name, as in {}.",
                flag("predictions", quoted(text)),
                shlex.quote(f"mine: {text}"),
            )
        wanted[-1].parts.append(text)
    return wanted


def file_stem(path: str) -> str:
    file = Path(path)
    return Path(file.stem).stem if file.suffix.lower() == ".gz" else file.stem


def spec_flag(name: str, holds: Mapping[str, Holds], labels: Sequence[str]) -> str:
    """The flag that says what each of these columns holds."""
    keys = [*labels, OTHER]
    parts = (f"{held if isinstance(held, str) else keys[held]}={c}" for c, held in holds.items())
    return flag("predictions", f"{name}: {', '.join(parts)}")


def _named(text: str, names: Sequence[str]) -> Wanted:
    is_file = Path(text).suffix.lower() in _ENDINGS or ("/" in text and _exists(text))
    if is_file and not find_name(text, names):
        return Wanted(file_stem(text), file=text)
    return Wanted(text)


def _exists(text: str) -> bool:
    try:
        return Path(text).expanduser().exists()
    except (OSError, RuntimeError, ValueError):  # too long for a path, or ~ of no user
        return False


def whole_parts(texts: Sequence[str], names: Sequence[str]) -> list[str]:
    """Split at commas, except within a column's name or a file's."""
    parts: list[str] = []
    for part in split_names(texts, [*names, *filter(_exists, texts)]):
        joined = (comma.join([*parts[-1:], part]) for comma in (", ", ","))
        whole = next((t for t in joined if _pair(t, names) or _exists(t)), None)
        if parts and whole and not _pair(part, names) and not _pair(parts[-1], names):
            parts[-1] = whole
        else:
            parts.append(part)
    return parts


def _pair(part: str, names: Sequence[str]) -> tuple[str, str] | None:
    for cut, character in enumerate(part):
        if character == "=" and (column := find_name(part[cut + 1 :].strip(), names)):
            return part[:cut].strip(), column
    return None


def _last_pair(part: str) -> tuple[str, str]:
    key, _, column = part.rpartition("=")
    return key.strip(), column.strip()
