"""Learning a route for a pool and its prices."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dstui.decide.route.policy import Routing
from dstui.decide.route.sources import RouteInputs, sources_of
from dstui.insight.insight import Insight
from dstui.prices import priced
from dstui.progress import Monitor

if TYPE_CHECKING:
    from dstui.learners.model import Model


def learn_routing(
    insight: Insight,
    models: Sequence["Model"],
    prices: Mapping[str, Any],
    spend: float | None,
    monitor: Monitor | None = None,
) -> Routing:
    """The route fits models of its own to the columns. So of the fitted `models` without a price
    it hears only the best that reads no priced column."""
    from dstui.decide.route.learn import learn_routes  # slow to import

    history, training = insight.decider.own_history, insight.training
    schema, names = training.coded.schema, history.names[: len(history.names) - history.sam_member]
    items = priced(prices, schema.names, names)
    dear = {name for item in items for name in item.columns}
    reads = {
        name: [schema.names[i] for i in model.columns] or list(schema.names)
        for name, model in zip(names, models, strict=False)
    }
    free = [names.index(name) for name, read in reads.items() if not dear & {name, *read}]
    heard = [j for j, name in enumerate(names) if name in dear or name not in reads]
    heard = sorted(heard + sorted(free, key=lambda j: -history.totals[j])[:1])
    known = [names[j] for j in heard]
    routes = learn_routes(
        RouteInputs.of(
            insight.coded, history.answers[0][:, heard], history.probabilities[0][:, heard]
        ),
        history.y,
        sources_of(items, schema.names, known, reads),
        schema,
        training.labels,
        models=known,
        stakes=training.stakes.rows(history.table_rows).under(insight.history.stakes.costs),
        spend=spend,
        seed=insight.seed,
        monitor=monitor,
    )
    return Routing(routes, tuple(heard), spend)
