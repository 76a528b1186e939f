"""The dialogs of Data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from dstui.app.dialogs.form import Field, Form
from dstui.app.dialogs.notice import Question
from dstui.learners.parameters import Parameter
from dstui.tables.settings import Header, ReadSettings

_HEADERS: dict[str, Header] = {"auto": "auto", "yes": True, "no": False}


class Choice(Question):
    """A question whose first answer is recommended, so that Enter gives it."""

    def __init__(
        self, title: str, why: str, answers: Sequence[tuple[str, Callable[[], object]]]
    ) -> None:
        super().__init__(title, why, dict(zip(("Enter", "n"), answers, strict=False)))
        self._answers = {key.lower(): answer for key, answer in self._answers.items()}


def reading_form(now: ReadSettings, accept: Callable[[ReadSettings], object]) -> Form:
    header = next(word for word, value in _HEADERS.items() if value == now.header)
    separator = {"\t": "tab", " ": "space"}.get(now.separator or "", now.separator or "")
    fields = [
        Field("Encoding", now.encoding, "Such as latin-1, cp1252 or utf-16."),
        Field("Sheet", now.sheet or "", "Of a workbook."),
        Field(
            "Header", header, "Does the first row name the columns? auto, yes or no.", [*_HEADERS]
        ),
        Field("Separator", separator, "Such as ; or |, or the word tab or space. Empty to guess."),
        Field(
            "Skip lines",
            now.skip or "",
            "Lines of the file to leave out, such as 1-3,124. Then none is skipped by guess.",
        ),
        Field(
            "Missing",
            "; ".join(now.missing),
            "Values that stand for a gap, with ; between them, such as -999; unknown.",
        ),
    ]

    def typed(values: list[str]) -> Callable[[], object]:
        encoding, sheet, has_header, separator, skip, missing = (value.strip() for value in values)
        answer = Parameter("auto", "", choices=tuple(_HEADERS)).checked("Header", has_header)
        gaps = tuple(filter(None, map(str.strip, missing.split(";"))))
        settings = replace(
            now,
            encoding=encoding or ReadSettings.encoding,
            sheet=sheet or None,
            header=_HEADERS[str(answer)],
            separator=separator or None,
            skip=skip or None,
            missing=now.missing if values[-1] == fields[-1].value else gaps,
        )
        settings.skipped_lines  # noqa: B018 - a fault in them is shown in the form
        return lambda: accept(settings)

    return Form("How to read the file", fields, typed)
