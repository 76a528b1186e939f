"""What was predicted for new rows, as tables and in words."""

from collections.abc import Sequence

import pandas as pd

from dstui.errors import counted, listed
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import Column, Sheet, figure, percent, text
from dstui.tables.table import Table


def predictions_sheet(rows: Table, answers: pd.DataFrame, threshold: float | None = None) -> Sheet:
    confidence, models = answers["confidence"].to_numpy(), answers["models"].to_numpy()
    columns = [
        figure("Line", rows.lines.to_numpy(), str),
        text("Prediction", answers["prediction"].to_numpy()),
        figure("Confidence", confidence, percent),
        text("Region", answers["match"].to_numpy()),
        figure("Rows", answers["support"].to_numpy()),
        Column("Decided by", lambda i: ", ".join(models[i]), brief=lambda i: _few(models[i])),
    ]
    if threshold is not None:
        columns.insert(3, Column("To", lambda i: "person" if confidence[i] < threshold else ""))
    return Sheet(f"Predictions for {rows.name}", len(answers), columns)


def predictions_export(rows: Table, answers: pd.DataFrame, threshold: float | None = None) -> Sheet:
    """The input columns as typed, then the answers under names that the input does not use."""
    added = {name: answers[name].tolist() for name in answers}
    added["models"] = ["; ".join(names) for names in added["models"]]
    if threshold is not None:
        added["to_person"] = ["yes" if c < threshold else "no" for c in added["confidence"]]
    columns = [text(name, rows.cells[name].tolist()) for name in rows.cells]
    for name, values in added.items():
        while name in rows.cells:
            name = f"dstui_{name}"
        columns.append(text(name, values))
    return Sheet("Predictions", len(answers), columns)


def prediction_sentence(answer: pd.Series, line: int) -> str:
    rows = counted(int(answer["support"]), "training row")
    region = (
        f"The models answered {rows} in just this pattern"
        if answer["match"] == "exact"
        else f"The models' pattern of answers is new; the nearest regions have {rows}"
    )
    return (
        f"Line {line}: {spoken(answer['prediction'])}, with confidence "
        f"{percent(answer['confidence'])}. {region}. Decided by {listed(answer['models'], 5)}."
    )


def _few(names: Sequence[str]) -> str:
    return names[0] + f" +{len(names) - 1}" * (len(names) > 1)
