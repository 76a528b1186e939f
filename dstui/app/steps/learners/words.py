"""What the Learners step says of a pool, and of the work that it will be."""

from collections.abc import Sequence
from pathlib import Path

from dstui.app.state.loaded import Loaded
from dstui.errors import counted, listed
from dstui.learners.catalogue import LARGE_TABLE_ROWS
from dstui.learners.parameters import spelled
from dstui.learners.pools import POOLS, LearnerSpec
from dstui.learners.timing import estimated_seconds
from dstui.plan import Plan
from dstui.reports.sheet import duration
from dstui.settings import STEPS_A_FOLD, repeats_for


def pool_name(pool: str, learners: Sequence[LearnerSpec], imported: bool) -> str:
    return "none" if imported and not learners else Path(pool).name or "your own"


def about_pool(pool: str, learners: Sequence[LearnerSpec], imported: bool) -> str:
    if imported and not learners:
        return "Only the answers that are in the table"
    return POOLS[pool].description if pool in POOLS else "From a file" if pool else ""


def parameters(spec: LearnerSpec, rows: int) -> str:
    sized = spec.sized(rows)
    words = [f"{name}={spelled(value)}" for name, value in sized.params.items()]
    if sized.max_rows and sized.max_rows < rows:
        words.append(f"at most {sized.max_rows:,} rows")
    if spec.columns:
        words.append(f"on {listed(spec.columns)}")
    return ", ".join(words)


def work_sentence(plan: Plan, loaded: Loaded | None, n_jobs: int) -> str:
    build, table = plan.build, loaded.table if loaded else None
    n, rows = len(plan.learners) + build.subset_learners, len(table.X) if table else 0
    if build.predictions and not n:
        return f"Nothing is fitted. Enter audits the answers of {listed(build.predictions)}."
    if build.time:
        repeats = STEPS_A_FOLD
        folds = f"up to {repeats * build.folds} steps through time"
    else:
        repeats = plan.repeats or repeats_for(rows, len(loaded.classes) if loaded else 2)
        folds = f"{counted(repeats, 'repeat')} of {build.folds} folds"
    fits = counted(n * (repeats * build.folds + 1), "fit")
    work = f"{counted(n, 'learner')}, {folds}, seed {build.seed}: {fits}"
    if loaded and table:
        seconds = estimated_seconds(
            plan.learners,
            rows=rows,
            columns=table.X.shape[1],
            classes=len(loaded.classes),
            folds=build.folds,
            repeats=repeats,
            jobs=n_jobs,
        )
        work += f", roughly {duration(seconds)}"
    return f"{work}. Enter builds the history of which learner gets which row right."


def pool_sentence(plan: Plan, rows: int) -> str:
    if plan.build.predictions and not plan.learners:
        return "Choose a pool to set its learners beside them."
    capped: dict[int, list[str]] = {}
    for spec in (learner.sized(rows) for learner in plan.learners):
        if spec.max_rows and spec.max_rows < rows:
            capped.setdefault(spec.max_rows, []).append(spec.name)
    if not capped:
        return "Regions come from disagreement, so a varied pool shows most."
    lighter = "Lighter settings for a large table. " if rows > LARGE_TABLE_ROWS else ""
    caps = (f"{cap:,} for {listed(capped[cap], 2)}" for cap in sorted(capped))
    return f"{lighter}Most rows in a fit: {'; '.join(caps)}."
