"""A log with a line for each row and model, made into a line for each row."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from dstui.errors import DstuiError, SettingError
from dstui.names import find_name, resolve_names
from dstui.runs.predictions.naming import CONFIDENCE_WORDS, suffixes, words_of
from dstui.runs.predictions.specs import parse
from dstui.selection.imported import CONFIDENCE, LABEL
from dstui.settings import BuildSettings
from dstui.stored import stored
from dstui.tables.cells import TEXT
from dstui.tables.grid import Grid
from dstui.tables.kinds.spellings import unify_spellings
from dstui.tables.wording import all_quoted, on_lines, quoted
from dstui.words import styled

_OF_A_CALL = {*CONFIDENCE_WORDS, "cost", "tokens", "seconds", "latency", "ms", "duration", "error"}


@stored
class LongForm:
    """The columns that name the `model` and the `row`, and those with the `answers`."""

    model: str
    row: str
    answers: tuple[str, ...]

    @classmethod
    def of(cls, build: BuildSettings) -> "LongForm | None":
        if build.long and not (build.id and build.predictions):
            raise SettingError(
                "With {--long}, name the column of answers with {--predictions}, and the column "
                "that says which row a line is about with {--id}."
            )
        return cls(build.long, str(build.id), build.predictions) if build.long else None

    def widened(self, grid: Grid, shared: Collection[Any] = ()) -> Grid:
        """A column that differs between a row's lines is the model's, unless it is `shared`."""
        names, cells = list(grid.cells.columns), grid.cells
        [model], [row] = resolve_names(self.model, names), resolve_names(self.row, names)
        models, ids = unify_spellings(grid.column(model))[0], grid.column(row)
        if len(lacking := cells.index[models.isna() | ids.isna()]):
            raise DstuiError(
                f"{all_quoted([model, row])} must be filled in, as on {on_lines(lacking)}."
            )
        roles = self._suffixes(names)
        others = [name for name in names if name not in (model, row, *roles)]
        by_row = cells[others].mask(cells[others] == "").groupby(ids, sort=False)
        varying = by_row.nunique() > 1
        for name in (n for n in others if not find_name(n, list(filter(None, shared)))):
            if varying[name].mean() > 0.02 or words_of(name) & _OF_A_CALL:
                roles[name] = "_" + next(
                    (r for s in list(roles) for r in suffixes(s, [name]).values()), name
                )
        kept = [name for name in others if name not in roles]
        wide, warnings = by_row.first()[kept].fillna("").astype(TEXT), list(grid.warnings)
        for name in (name for name in kept if varying[name].any()):
            first = quoted(varying.index[varying[name]][0])
            warnings.append(
                styled(
                    "The lines of a row, such as {}, differ in {}. The first counts.",
                    first,
                    quoted(name),
                )
            )
        again = pd.concat([ids, models], axis=1).duplicated(keep="last")
        if again.any():
            warnings.append(
                f"A model was asked again after {on_lines(cells.index[again])}. Its last answer "
                "counts."
            )
        parts = [wide]
        for name, own in cells.loc[~again, list(roles)].groupby(models, sort=False):
            own = own.set_axis(ids[own.index]).rename(columns=lambda c, name=name: name + roles[c])
            parts.append(own.reindex(wide.index, fill_value=""))
        whole = pd.concat(parts, axis=1).rename_axis(row).reset_index()
        if whole.columns.has_duplicates:
            clash = quoted(whole.columns[whole.columns.duplicated()][0])
            raise DstuiError(f"A model and a column would both be called {clash}. Rename one.")
        lines = cells.index[~ids.duplicated()]
        found = tuple(models.unique())
        return replace(grid, cells=whole.set_axis(lines), warnings=warnings, models=found)

    def _suffixes(self, names: list[str]) -> dict[str, str]:
        """What follows a model's name, for each column that holds its answer."""
        wanted = parse(self.answers, names)
        found = {
            column: {LABEL: "", CONFIDENCE: "_confidence"}.get(key.lower(), f"_p_{key}")
            for one in wanted
            for key, column in one.pairs(names)
        }
        for name in (one.name for one in wanted if not one.parts):
            if len(wanted) > 1 or find_name(name, names) or not suffixes(name, names):
                found[resolve_names(name, names)[0]] = "" if len(wanted) == 1 else f"_p_{name}"
            else:
                found |= {column: f"_p_{rest}" for column, rest in suffixes(name, names).items()}
        return found
