"""What the Learners step says of a pool, and of the work that it will be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dstui.app.state.loaded import Loaded
from dstui.errors import counted, listed
from dstui.learners.catalogue import spelled
from dstui.learners.pools import POOLS, LearnerSpec, for_text
from dstui.learners.timing import estimated_seconds, has_rows_to_spare, repeats_for, steps_a_fold
from dstui.plan import Plan
from dstui.reports.sheet import duration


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
        most = spec.sized(rows, grown=spec.can_grow(rows)).max_rows or rows
        upto = f" to {min(most, rows):,}" if most > sized.max_rows else ""
        words.append(f"at most {sized.max_rows:,}{upto} rows")
    if spec.columns:
        words.append(f"on {listed(spec.columns)}")
    return ", ".join(words)


def work_sentence(plan: Plan, loaded: Loaded | None, n_jobs: int) -> str:
    build, table = replace(plan.build, repeats=plan.repeats), loaded.table if loaded else None
    if table:
        texts, others = table.schema.texts_and_others()
        plan = replace(
            plan, learners=for_text(plan.learners, texts, others, embed=bool(build.embed))
        )
    n, rows = len(plan.learners) + build.subset_learners, len(table.X) if table else 0
    if build.predictions and not n:
        return f"Nothing is fitted. Enter audits the answers of {listed(build.predictions)}."
    n_folds = build.folds
    if build.time:
        repeats = steps_a_fold(rows, build)
        folds = f"up to {repeats * n_folds} steps through time"
    elif has_rows_to_spare(rows, build):
        repeats, n_folds, folds = 1, 1, "one held-out part if that is enough"
    else:
        repeats = build.repeats or repeats_for(rows, len(loaded.classes) if loaded else 2)
        folds = f"{counted(repeats, 'repeat')} of {n_folds} folds"
    fits = counted(n * (repeats * n_folds + 1), "fit")
    work = f"{counted(n, 'learner')}, {folds}, seed {build.seed}: {fits}"
    if loaded and table:
        seconds = estimated_seconds(
            plan.learners,
            rows=rows,
            columns=table.X.shape[1],
            classes=len(loaded.classes),
            folds=n_folds,
            repeats=repeats,
            jobs=n_jobs,
        )
        work += f", roughly {duration(seconds)}"
        if any(spec.can_grow(rows) for spec in plan.learners):
            work += " or more"
    return f"{work}. Enter builds the history of which learner gets which row right."


def pool_sentence(plan: Plan, rows: int) -> str:
    if plan.build.predictions and not plan.learners:
        return "Choose a pool to set its learners beside them."
    if growing := [spec.name for spec in plan.learners if spec.can_grow(rows)]:
        return f"A trial on a sample may give more rows, trees or rounds to {listed(growing, 2)}."
    capped: dict[int, list[str]] = {}
    for spec in (learner.sized(rows) for learner in plan.learners):
        if spec.max_rows and spec.max_rows < rows:
            capped.setdefault(spec.max_rows, []).append(spec.name)
    if not capped:
        return "Regions come from disagreement, so a varied pool shows most."
    caps = (f"{cap:,} for {listed(capped[cap], 2)}" for cap in sorted(capped))
    return f"Most rows in a fit: {'; '.join(caps)}."


def text_columns(loaded: Loaded | None) -> list[str]:
    """Those that are inputs, and those that could be."""
    if not (loaded and (table := loaded.table)):
        return []
    return table.schema.texts_and_others()[0] + loaded.prose


def text_sentence(plan: Plan, loaded: Loaded | None) -> str:
    if not (texts := listed(text_columns(loaded), 2)):
        return ""
    if plan.build.embed:
        return f"A pretrained encoder reads {texts} too. It is downloaded once. x undoes that."
    return f"x adds a pretrained encoder for {texts}: often better, and a download of 23 MB."
