"""Getting a source for some rows from the user's function."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import DstuiError, counted, listed
from dstui.predictor.intake import Arrivals, Intake
from dstui.tables.coding import Coded

Fetch = Callable[[str, pd.DataFrame], Any]


class Fetcher:
    """The function sees the user's own rows, with all that has been fetched for them so far."""

    def __init__(self, fetch: Fetch, frame: pd.DataFrame, intake: Intake) -> None:
        self._fetch, self._frame, self._intake = fetch, frame, intake

    def get(
        self, source: str, columns: list[str], rows: Arrivals, at: Integers
    ) -> tuple[Arrivals, str | None]:
        """The rows with the source's `columns` filled in `at` these, or else why they are not."""
        intake, asked = self._intake.only(columns), self._frame.iloc[at]
        try:
            got = _as_columns(self._fetch(source, asked.copy()), asked, columns)
            part = intake.of_frame(got.reindex(columns=list(intake.schema.names)))
        except Exception as error:
            return rows, f"{source} could not be fetched. {type(error).__name__}: {error}"
        self._frame = _filled(self._frame, at, got)
        values, texts = rows.coded.values.copy(), dict(rows.coded.texts)
        values[at[:, None], list(intake.read)] = part.coded.values[:, intake.read]
        for i in texts.keys() & intake.read:
            texts[i] = texts[i].copy()
            texts[i][at] = part.coded.texts[i]
        given = rows.given.rows(np.arange(len(rows)))
        cells = at[:, None], [self._intake.imported.index(model) for model in intake.imported]
        for name, own in vars(part.given).items():
            getattr(given, name)[cells] = own
        raw = rows.raw if rows.raw is None else _filled(rows.raw, at, part.raw)
        return Arrivals(Coded(rows.coded.schema, values, texts), given, raw), None


def _as_columns(got: Any, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """What a user's function returned: columns by name or in order, and rows by index or order."""
    if got is None:
        raise DstuiError("The function returned nothing.")
    frame = pd.DataFrame(got)
    if len(frame) != len(rows):
        raise DstuiError(f"It gave {counted(len(frame), 'row')} for {len(rows):,}.")
    has_index = isinstance(got, pd.Series | pd.DataFrame) and frame.index.is_unique
    if has_index and rows.index.is_unique and rows.index.isin(frame.index).all():
        # An index from 0 may be one that pandas made, which says nothing of the order.
        frame = frame if frame.index.equals(pd.RangeIndex(len(frame))) else frame.loc[rows.index]
    if named := [name for name in columns if name in frame]:
        return frame[named]
    if frame.shape[1] not in (1, len(columns)):
        raise DstuiError(f"It gave {frame.shape[1]} columns. Return {listed(columns)}.")
    return frame.set_axis(columns[: frame.shape[1]], axis=1)


def _filled(frame: pd.DataFrame, at: Integers, got: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name, cells in got.items():
        column = frame[name].to_numpy(dtype=object, copy=True)
        column[at] = cells.to_numpy(dtype=object)
        frame[name] = pd.Series(column, frame.index).infer_objects()
    return frame
