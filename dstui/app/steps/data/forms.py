"""The dialogs of Data."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from dstui.app.dialogs.form import Field, Form, typed_number
from dstui.app.dialogs.notice import Question
from dstui.app.steps.data.edits import with_price
from dstui.errors import DstuiError
from dstui.learners.parameters import Parameter
from dstui.names import resolve_names
from dstui.plan import Plan
from dstui.tables.settings import Header, ReadSettings

_HEADERS: dict[str, Header] = {"auto": "auto", "yes": True, "no": False}


class Choice(Question):
    """A question whose first answer, if it is a safe one, Enter gives."""

    def __init__(
        self,
        title: str,
        why: str,
        answers: Sequence[tuple[str, Callable[[], object]]],
        is_safe: bool,
    ) -> None:
        keys = ("Enter", "n") if is_safe else ("n",)
        super().__init__(title, why, dict(zip(keys, answers, strict=False)))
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
        Field(
            "Dates",
            now.date_format or "",
            "How dates are written, such as %d/%m/%Y, unix-s or spreadsheet. Empty to guess.",
        ),
        Field("Decimal", now.decimal or "", "A point or a comma. Empty to guess."),
    ]

    def typed(values: list[str]) -> Callable[[], object]:
        encoding, sheet, has_header, separator, skip, missing, dates, mark = map(str.strip, values)
        answer = Parameter("auto", "", choices=tuple(_HEADERS)).checked("Header", has_header)
        gaps = tuple(filter(None, map(str.strip, missing.split(";"))))
        settings = replace(
            now,
            encoding=encoding or ReadSettings.encoding,
            sheet=sheet or None,
            header=_HEADERS[str(answer)],
            separator=separator or None,
            skip=skip or None,
            missing=now.missing if values[5] == fields[5].value else gaps,
            date_format=dates or None,
            decimal=mark or None,
        )
        settings.skipped_lines  # noqa: B018 - a fault in them is shown in the form
        return lambda: accept(settings)

    return Form("How to read the file", fields, typed)


def answers_form(
    columns: Sequence[str], likely_id: str, accept: Callable[[str, str], object]
) -> Form:
    fields = [
        Field(
            "File",
            help="A model's held-out labels or probabilities, with a column that names each row.",
            path=True,
        ),
        Field("ID column", likely_id, "It names each row, in the table and in the file.", columns),
    ]

    def typed(values: list[str]) -> Callable[[], object]:
        path = os.path.expanduser(values[0].strip().strip("'\""))
        if not os.path.isfile(path):
            raise DstuiError(f"There is no file '{path}'. Check the path; Tab completes it.")
        if not values[1].strip():
            raise DstuiError("Rows are matched by a column that names them. Give it as ID column.")
        [column] = resolve_names(values[1].strip(), columns)
        return lambda: accept(os.path.abspath(path), column)

    return Form("Add a model's answers", fields, typed)


def price_form(plan: Plan, name: str, accept: Callable[[Plan], object]) -> Form:
    now = plan.rank.costs.get(name)
    help = "What it costs to get this for one row, in any unit. Empty for free."

    def typed(values: list[str]) -> Callable[[], object]:
        priced = with_price(plan, name, typed_number("The price", values[0]))
        return lambda: accept(priced)

    shown = f"{now:.15g}" if isinstance(now, int | float) else ""
    return Form(f"The price of {name}", [Field("Price", shown, help)], typed)
