"""Where the two methods meet: a learning bias is a learner and a set of columns."""

from collections.abc import Sequence
from dataclasses import replace

from dstui.learners.learner import Learner
from dstui.learners.pools import LearnerSpec
from dstui.names import resolve_names
from dstui.pbe.chooser import SubsetChooser
from dstui.pbe.results import Ranking, ranked_columns
from dstui.plan import Plan
from dstui.runs.dataset import Dataset


def make_learners(
    members: Sequence[LearnerSpec | Learner], dataset: Dataset, plan: Plan, ranking: Ranking | None
) -> list[Learner]:
    """The pool, with the plan's subsets. A `ranking` of all rows binds the final fits alone.

    Without one, as in a comparison, even the final fits choose their own columns.
    """
    settings, names = plan.build, dataset.training.coded.schema.names
    added = [
        LearnerSpec(f"subset {rank} tree", "gini_tree", {"min_samples_leaf": 5}, subset=rank)
        for rank in range(1, settings.subset_learners + 1)
        if ranking is None or rank <= len(ranking.leaders)
    ]
    chooser, learners = chooser_for(dataset, plan), []
    for i, member in enumerate([*members, *added]):
        learner = Learner.made(member, len(dataset.training.y), chooser)
        spec = learner.spec
        if i < len(members) and isinstance(settings.subset, tuple):
            spec = replace(spec, columns=settings.subset, subset=None)
        elif i < len(members) and isinstance(settings.subset, int):
            spec = replace(spec, subset=settings.subset)
        if spec.subset:
            spec = replace(spec, columns=ranked_columns(ranking, spec.subset) if ranking else ())
        spec = replace(spec, columns=tuple(resolve_names(spec.columns, names)))
        learners.append(replace(learner, spec=spec, chooser=chooser if spec.subset else None))
    return learners


def chooser_for(dataset: Dataset, plan: Plan) -> SubsetChooser:
    """A fold chooses its subsets with all that the ranking of the whole table is given."""
    costs = dataset.class_costs(plan.build.miss_costs)
    return SubsetChooser(plan.rank, plan.expert, costs, dataset.model_names(plan))
