"""What was predicted for new rows, as tables, as JSON and in words."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from dstui.decide.policy import Answers
from dstui.errors import counted, listed
from dstui.insight.records import answer_columns
from dstui.reports.route_page import price
from dstui.reports.sheet import Column, Document, Sheet, figure, percent, text
from dstui.runs.export import Export
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.tables.table import Table

_ALWAYS = "prediction", "confidence", "support", "models", "match", "broad_region", "segments"


def answers_of(run: Run | Export, rows: Table, answers: Answers) -> pd.DataFrame:
    """The answers, with each row's line and the names of its broad region and weak segments.

    What is not known stays empty, as the regions do where not every model was heard.
    """
    classes, names = _naming(run)
    columns = dict.fromkeys(_ALWAYS) | answer_columns(classes, names, answers)
    columns |= {"broad_region_name": None, "weak_segments": None}
    if (insight := run.insight) and answers.regions is not None:
        weak = {n: insight.text_of(s) for n, s in enumerate(insight.segments) if s.kind == "weak"}
        columns["broad_region_name"] = [insight.region_names[i] for i in answers.regions]
        columns["weak_segments"] = [[weak[i] for i in own if i in weak] for own in answers.segments]
    return pd.DataFrame(columns | {"line": rows.lines.to_numpy()})


def _naming(run: Run | Export) -> tuple[Any, Sequence[str]]:
    """The classes, and the models' names."""
    if isinstance(run, Export):
        return run.own.classes, run.own.names
    return run.dataset.training.classes, run.history.names


def predictions_of(run: Run | Export, rows: Table, answers: Answers) -> list[Document]:
    records = answers_of(run, rows, answers).to_dict("records")
    labels = list(map(str, _naming(run)[0]))
    return [
        {**record, "probabilities": dict(zip(labels, chances, strict=True))}
        for record, chances in zip(records, answers.chances.tolist(), strict=True)
    ]


def predictions_sheet(name: str, answers: pd.DataFrame) -> Sheet:
    """`answers` come from `answers_of`."""
    models, weak = answers["models"].to_numpy(), answers["weak_segments"].to_numpy()
    columns = [
        figure("Line", answers["line"].to_numpy(), str),
        text("Prediction", answers["prediction"].to_numpy()),
        figure("Confidence", answers["confidence"].to_numpy(), percent),
    ]
    if "to_person" in answers:
        referred = answers["to_person"].to_numpy()
        columns.append(Column("To", lambda i: "person" if referred[i] else ""))
    if "asked" in answers:
        columns += route_columns(*(answers[name].to_numpy() for name in ("asked", "spent", "next")))
    elif "spent" in answers:
        columns.append(figure("Spent", answers["spent"].to_numpy(), price))
    if "error" in answers and answers["error"].notna().any():
        columns.append(text("Error", answers["error"].to_numpy()))
    if answers["broad_region"].isna().all():
        return Sheet(f"Predictions for {name}", len(answers), columns)
    columns += [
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
            -3,
            Column(
                "Weak segment",
                lambda i: "; ".join(weak[i]),
                brief=lambda i: "yes" if weak[i] else "",
                short="Weak",
            ),
        )
    return Sheet(f"Predictions for {name}", len(answers), columns)


def route_columns(asked: Any, spent: Any, wanted: Any) -> list[Column]:
    return [
        text("Get next", wanted),
        figure("Spent", spent, price),
        Column("Asked", lambda row: ", ".join(asked[row])),
    ]


def waiting_sentence(wanted: Mapping[str | None, int]) -> str:
    """From how many rows want each source next."""
    waiting = [f"{name} for {counted(rows, 'row')}" for name, rows in wanted.items() if name]
    if not waiting:
        return "Every row is settled."
    return (
        f"Get {listed(waiting, 6)}, and predict again; write 'failed' where it cannot be had. "
        "Their answers are the best so far."
    )


def predictions_export(
    run: Run | Export, rows: Table, answers: Answers, more: Mapping[str, Any] = {}
) -> Sheet:
    columns = [text(n, cells.tolist()) for n, cells in exported(run, rows, answers, more).items()]
    return Sheet("Predictions", len(rows.X), columns)


def prediction_sentence(run: Run | Export, one_row: Answers, line: int) -> str:
    answer = {name: cells[0] for name, cells in answer_columns(*_naming(run), one_row).items()}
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


def exported(
    run: Run | Export, rows: Table, answers: Answers, more: Mapping[str, Any] = {}
) -> dict[str, pd.Series]:
    """The input columns as typed, then `more` and the answers, under names of their own."""
    added = {name: pd.Series(values) for name, values in more.items()}
    found = answers_of(run, rows, answers).drop(columns="segments")
    added |= {
        str(n): cells for n, cells in found.items() if n in ("next", "error") or cells.notna().any()
    }
    for name in added.keys() & {"models", "weak_segments", "asked"}:
        added[name] = added[name].map("; ".join)
    for name in added.keys() & {"next", "error"}:
        added[name] = added[name].fillna("")
    if "to_person" in added:
        added["to_person"] = added["to_person"].map({True: "yes", False: "no"})
    for label, chances in zip(_naming(run)[0], answers.chances.T, strict=True):
        added[f"probability_{label}"] = pd.Series(chances)
    columns = dict(rows.cells.items())
    for name, column in added.items():
        while name in columns:
            name = f"dstui_{name}"
        columns[name] = column
    return columns


def _few(names: Sequence[str]) -> str:
    return f"{names[0]} +{len(names) - 1}" if len(names) > 1 else names[0]
