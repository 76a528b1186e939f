"""What was predicted for new rows, as tables, as JSON and in words."""

import csv
import io
from collections.abc import Sequence

import pandas as pd

from dstui.errors import counted, listed
from dstui.reports.safe_text import spoken, spreadsheet_text
from dstui.reports.sheet import Column, Document, Sheet, figure, percent, text
from dstui.runs.scoring import Scored
from dstui.tables.cells import matches
from dstui.tables.table import Table


def answers_of(rows: Table, scored: Scored) -> pd.DataFrame:
    """The answers, with each row's line and the names of its broad region and weak segments."""
    answers, weak = scored.answers.copy(), scored.weak_segments
    if scored.to_person is not None:
        answers.insert(answers.columns.get_loc("match") + 1, "to_person", scored.to_person)
    answers["broad_region_name"] = [scored.region_names[i] for i in answers["broad_region"]]
    answers["weak_segments"] = [[weak[i] for i in own if i in weak] for own in answers["segments"]]
    return answers.assign(line=rows.lines.to_numpy())


def predictions_of(rows: Table, scored: Scored) -> list[Document]:
    records = answers_of(rows, scored).to_dict("records")
    return [
        {**record, "probabilities": dict(zip(scored.labels, chances, strict=True))}
        for record, chances in zip(records, scored.chances.tolist(), strict=True)
    ]


def predictions_sheet(name: str, answers: pd.DataFrame) -> Sheet:
    """`answers` come from `answers_of`."""
    models, weak = answers["models"].to_numpy(), answers["weak_segments"].to_numpy()
    columns = [
        figure("Line", answers["line"].to_numpy(), str),
        text("Prediction", answers["prediction"].to_numpy()),
        figure("Confidence", answers["confidence"].to_numpy(), percent),
        text("Broad region", answers["broad_region_name"].to_numpy()),
        text("Pattern", answers["match"].to_numpy(), optional=2),
        figure("Rows", answers["support"].to_numpy(), optional=2),
        Column(
            "Decided by",
            lambda i: ", ".join(models[i]),
            brief=lambda i: _few(models[i]),
            optional=1,
        ),
    ]
    if any(weak):
        columns.insert(
            4,
            Column(
                "Weak segment",
                lambda i: "; ".join(weak[i]),
                brief=lambda i: "yes" if weak[i] else "",
                short="Weak",
            ),
        )
    if "to_person" in answers:
        referred = answers["to_person"].to_numpy()
        columns.insert(3, Column("To", lambda i: "person" if referred[i] else ""))
    return Sheet(f"Predictions for {name}", len(answers), columns)


def predictions_export(rows: Table, scored: Scored) -> Sheet:
    columns = [text(name, column.tolist()) for name, column in _exported(rows, scored).items()]
    return Sheet("Predictions", len(rows.X), columns)


def csv_block(rows: Table, scored: Scored, *, with_header: bool) -> bytes:
    """The bytes that `write_csv` would make of the export, several times sooner."""
    columns, stream = _exported(rows, scored), io.StringIO()
    writer = csv.writer(stream)
    if with_header:
        writer.writerow(map(spreadsheet_text, columns))
    writer.writerows(zip(*map(_safe_cells, columns.values()), strict=True))
    return stream.getvalue().encode(errors="backslashreplace")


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


def _exported(rows: Table, scored: Scored) -> dict[str, pd.Series]:
    """The input columns as typed, then the answers under names that the input does not use."""
    added = dict(answers_of(rows, scored).drop(columns="segments").items())
    for name in "models", "weak_segments":
        added[name] = added[name].map("; ".join)
    if "to_person" in added:
        added["to_person"] = added["to_person"].map({True: "yes", False: "no"})
    for label, chances in zip(scored.labels, scored.chances.T, strict=True):
        added[f"probability_{label}"] = pd.Series(chances)
    columns = dict(rows.cells.items())
    for name, column in added.items():
        while name in columns:
            name = f"dstui_{name}"
        columns[name] = column
    return columns


def _safe_cells(column: pd.Series) -> list[object]:
    cells = column.tolist()
    if column.dtype.kind not in "iuf":
        for i in matches(column, r"(?s)[^\pL\pN]*[=+@-].*").nonzero()[0]:
            cells[i] = spreadsheet_text(cells[i])
    return cells


def _few(names: Sequence[str]) -> str:
    return f"{names[0]} +{len(names) - 1}" if len(names) > 1 else names[0]
