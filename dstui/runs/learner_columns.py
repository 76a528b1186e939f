"""Where the two methods meet: a learning bias is a learner and a set of columns."""

from collections.abc import Sequence
from dataclasses import replace

from dstui.errors import SettingError
from dstui.learners.catalogue import TEXT_LEARNERS
from dstui.learners.encoder import Encoder
from dstui.learners.learner import Learner
from dstui.learners.pools import LearnerSpec, for_text, from_catalogue
from dstui.names import find_name, resolve_names
from dstui.pbe.chooser import SubsetChooser
from dstui.pbe.results import Ranking, ranked_columns
from dstui.plan import Plan
from dstui.prices import priced
from dstui.progress import Monitor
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


def pool_for(dataset: Dataset, plan: Plan) -> Sequence[LearnerSpec]:
    """The plan's learners, for a table with text. With prices, a model of it is a free source."""
    (texts, others), specs = dataset.training.coded.schema.texts_and_others(), plan.learners
    if plan.build.embed and not texts:
        raise SettingError(
            "{--embed} reads a column of text, and there is none. Name one with {--text}."
        )
    if (
        texts
        and not specs
        and (plan.weighs_prices or plan.build.embed or plan.prices_any(dataset.training.imported))
    ):
        specs = from_catalogue("logistic")
    specs = for_text(specs, texts, others, embed=bool(plan.build.embed))
    dear = [name for item in priced(plan.rank.costs) for name in item.columns]
    free = tuple(name for name in dataset.training.coded.schema.names if not find_name(name, dear))
    if plan.weighs_prices and len(free) < len(texts) + len(others) and set(texts) & set(free):
        return [replace(s, columns=free) if s.kind in TEXT_LEARNERS else s for s in specs]
    return specs


def encoded(dataset: Dataset, plan: Plan, monitor: Monitor) -> Dataset:
    """With its texts read by the encoder, if the plan has one."""
    training, coded = dataset.training, dataset.training.coded
    if not plan.build.embed or coded.vectors:
        return dataset
    encoder = Encoder.found(plan.build.embed)
    coded = encoder.with_vectors(coded, monitor)
    notes = [
        n
        for i, texts in coded.texts.items()
        for n in encoder.warnings(coded.schema.names[i], texts)
    ]
    training = replace(training, coded=coded, encoder=encoder)
    return replace(dataset, warnings=dataset.warnings + notes).with_training(training)
