"""A route as a way of deciding."""

import numpy as np

from dstui.decide.answers import Answers, Poll
from dstui.decide.policy import Policy
from dstui.decide.route.routes import Route, Routes
from dstui.decide.route.sources import RouteInputs
from dstui.stored import stored

ROUTE = "route"


@stored
class Routing(Policy):
    """The route for `spend`, or the advised one. Routes know only these `models` of the pool."""

    routes: Routes
    models: tuple[int, ...]
    spend: float | None

    @property
    def route(self) -> Route:
        return self.routes.chosen(self.spend)

    def decide(self, poll: Poll) -> Answers:
        assert poll.columns is not None
        assert poll.have is not None
        known = list(self.models)
        inputs = RouteInputs(poll.columns, poll.own_answers[:, known], poll.probabilities[:, known])
        followed = self.routes.follow(self.route, inputs, poll.have)
        names = np.array([*(source.name for source in self.routes.sources), None], dtype=object)
        return Answers(
            followed.classes,
            followed.chances,
            asked=np.fromiter(map(list, followed.asked), object, len(inputs)),
            spent=followed.spent,
            next=names[followed.next],
        )
