"""Getting a source for some rows from the user's function."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import DstuiError, counted, listed
from dstui.predictor.intake import Arrivals, Intake
from dstui.progress import Monitor, Progress
from dstui.tables.coding import Coded

Fetch = Callable[[str, pd.DataFrame], Any]
_FIRST_BATCH, _MOST_GROWTH, _SECONDS = 50, 20, 3.0


class Interrupted(KeyboardInterrupt):
    """`rows` are the user's, with all that was fetched. Routing them again pays for none of it."""

    def __init__(self, rows: pd.DataFrame) -> None:
        super().__init__("What was fetched is in this exception's rows. Route those to go on.")
        self.rows = rows


class Fetcher:
    """The function sees the user's own rows, with all that has been fetched for them so far.

    It gets them in batches that take it a few seconds, so that little is lost if it fails or stops.
    """

    def __init__(self, fetch: Fetch, frame: pd.DataFrame, intake: Intake, monitor: Monitor) -> None:
        self._fetch, self._frame, self._intake, self._monitor = fetch, frame, intake, monitor

    def get(self, source: str, columns: list[str], rows: Arrivals, at: Integers) -> Arrivals:
        """The rows with the source's `columns` filled in `at` these, or with why they are not."""
        intake, size, done = self._intake.only(columns), _FIRST_BATCH, 0
        while done < len(at):
            batch, started = at[done : done + size], time.monotonic()
            try:
                rows = self._entered(source, columns, intake, rows, batch)
            except KeyboardInterrupt:
                raise Interrupted(self._frame) from None
            pace = len(batch) / max(time.monotonic() - started, 1e-6)
            done, size = done + len(batch), max(1, min(int(_SECONDS * pace), _MOST_GROWTH * size))
            self._monitor.report(Progress(f"Fetching {source}", done, len(at)))
        return rows

    def _entered(
        self, source: str, columns: list[str], intake: Intake, rows: Arrivals, at: Integers
    ) -> Arrivals:
        asked = self._frame.iloc[at]
        faults = {name: why.copy() for name, why in rows.faults.items()}
        why = faults.setdefault(columns[0], np.full(len(rows), None, dtype=object))
        try:
            got = _as_columns(self._fetch(source, asked.copy()), asked, columns)
            self._frame = _filled(self._frame, at, got)
            part = intake.of_frame(got.reindex(columns=list(intake.schema.names)))
        except Exception as error:
            why[at] = f"{type(error).__name__}: {error}"
            return replace(rows, faults=faults)
        is_empty = np.isnan(part.coded.values[:, intake.read]).all(axis=1)
        why[at[is_empty & ~part.given.asked.any(axis=1)]] = "an empty result"
        for name, own in part.faults.items():
            faulty = own.astype(bool)
            faults.setdefault(name, np.full(len(rows), None, dtype=object))[at[faulty]] = own[
                faulty
            ]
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
        return Arrivals(Coded(rows.coded.schema, values, texts), given, raw, faults=faults)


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
    if frame.shape[1] not in (1, len(columns) - columns[-1].lower().endswith("cost"), len(columns)):
        raise DstuiError(f"It gave {frame.shape[1]} columns. Return {listed(columns)}.")
    return frame.set_axis(columns[: frame.shape[1]], axis=1)


def _filled(frame: pd.DataFrame, at: Integers, got: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name, cells in got.items():
        column = frame[name].to_numpy(dtype=object, copy=True)
        column[at] = cells.to_numpy(dtype=object)
        frame[name] = pd.Series(column, frame.index).infer_objects()
    return frame
