"""The dialogs of Data."""

import os
from collections.abc import Callable, Sequence

from dstui.app.dialogs.form import Field, Form, field_number
from dstui.app.dialogs.notice import Question
from dstui.app.steps.data.edits import with_price
from dstui.errors import DstuiError
from dstui.names import resolve_names
from dstui.plan import Plan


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
        priced = with_price(plan, name, field_number("The price", values[0]))
        return lambda: accept(priced)

    shown = f"{now:.15g}" if isinstance(now, int | float) else ""
    return Form(f"The price of {name}", [Field("Price", shown, help)], typed)
