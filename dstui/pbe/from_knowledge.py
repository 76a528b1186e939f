"""Ranking from an expert's knowledge alone, the paper's own setting; and matching it to a table."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dstui.errors import DstuiError, listed
from dstui.names import position_of
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.curves import step_curve, value_curves
from dstui.pbe.knowledge import Knowledge, Statement
from dstui.pbe.results import Curve, Ranking, subset_name
from dstui.pbe.settings import RankSettings
from dstui.pbe.value import Preference, StepAppraisal
from dstui.pbe.verdicts import listing


class StatedRanker:
    def __init__(self, knowledge: Knowledge, settings: RankSettings) -> None:
        if settings.c == "auto":
            raise DstuiError("c can be fitted only to rows. Give a table too, or a number for c.")
        self._knowledge = knowledge
        self._settings = replace(settings, curve="step")
        self._c = float(settings.c or knowledge.c or 1)
        self._constraints = Constraints(list(knowledge.attributes), settings)
        self._stated = {self._constraints.columns(s.attributes): s for s in knowledge.subsets}

    def rank(self) -> Ranking:
        constraints, when = self._constraints, Preference.of(self._settings)
        appraisal = self._appraise(list(dict.fromkeys([*self._stated, *constraints.own])))
        allowed = [s for s in appraisal.best_first(when) if s and constraints.allows(s)]
        if not allowed:
            raise DstuiError(
                "No stated subset meets the required columns, forbidden columns and budget. "
                "Relax them, or state another subset."
            )
        leaders = allowed[: self._settings.top]
        none = self._stated.get(())
        lines = listing(
            appraisal,
            when,
            constraints,
            leaders=leaders,
            roles=dict.fromkeys(constraints.own, "own") | ({(): "none"} if none else {}),
            stated=self._stated,
            class_uniformity=none.uniformity if none else 1 / self._knowledge.classes,
        )
        curves, crossovers = value_curves(self._appraise, allowed, [], constraints.attributes, None)
        return Ranking(
            subsets=tuple(lines.values()),
            exact=True,
            exact_up_to=max(map(len, allowed)),
            settings=self._settings,
            c=self._c,
            no_gain=False,
            too_close=False,
            crossovers=crossovers,
            value_curves=curves,
            warnings=tuple(constraints.warnings()),
        )

    def learning_curves(self, attributes: Sequence[str]) -> tuple[Curve, ...]:
        appraisal = self._appraise([self._constraints.columns(attributes)])
        return (step_curve(appraisal, max(3 * float(appraisal.needs[0]), 10)),)

    def _appraise(self, subsets: Sequence[Columns]) -> StepAppraisal:
        for columns in subsets:
            if columns not in self._stated:
                name = subset_name(self._constraints.attributes(columns))
                raise DstuiError(
                    f"No uniformity is stated for {name}. "
                    "Add it to the knowledge file, or give a table too."
                )
        sizes = list(self._knowledge.attributes.values())
        return StepAppraisal(
            subsets,
            [self._stated[columns].uniformity for columns in subsets],
            [math.prod(sizes[i] for i in columns) for columns in subsets],
            self._knowledge.classes,
            self._c,
        )


def matched(
    knowledge: Knowledge, names: Sequence[str], classes: int
) -> tuple[dict[Columns, Statement], list[str]]:
    """The statements that are about a table's columns, and warnings about the rest."""
    positions = {}
    for name in knowledge.attributes:
        try:
            positions[name] = position_of(name, names)
        except DstuiError:
            continue
    stated = {
        tuple(sorted({positions[name] for name in statement.attributes})): statement
        for statement in knowledge.subsets
        if all(name in positions for name in statement.attributes)
    }
    absent = sorted({name for s in knowledge.subsets for name in s.attributes} - {*positions})
    if not any(stated):
        raise DstuiError(
            f"The knowledge is about {listed(absent)}, which the table lacks. "
            "Use the table's column names in the knowledge file."
        )
    warnings = []
    if absent:
        warnings.append(f"The table lacks {listed(absent)}: subsets stated with them are left out.")
    if knowledge.classes != classes:
        warnings.append(
            f"The knowledge is stated for {knowledge.classes} classes, but the table has {classes}."
        )
    return stated, warnings
