"""A history with the policies that were learned from it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from dstui.arguments import one_of
from dstui.arrays import Floats, Integers
from dstui.decide.calibration import Calibration, GroupDoubt
from dstui.decide.dw.policy import DynamicWeighting
from dstui.decide.dw.weighting import Weighting
from dstui.decide.lessons import Lessons
from dstui.decide.policy import Answers, Policy, Poll, Rule
from dstui.decide.polling import Poller
from dstui.decide.votes import BestNearby, BestOverall, Majority
from dstui.selection.held_out_view import HeldOutView
from dstui.selection.history import History
from dstui.stored import stored

POLICIES: dict[str, type[Rule]] = {
    "dw": DynamicWeighting,
    "ds": BestNearby,
    "sam": Majority,
    "cvm": BestOverall,
}
_WEIGHED_ROWS = 2_000


@stored
class Learned:
    """All that a decider has learned. `answers` are the history's under `costs`."""

    calibration: Calibration
    doubt: GroupDoubt
    weighting: Weighting
    row_worth: float
    costs: Floats | None
    answers: Integers | None
    policies: dict[str, Policy]


class Decider:
    """`own_history` has the models' own answers, and `history` those that follow the costs.

    A policy is learned when it is first wanted. Wherever a rule is asked for, a model's name
    stands for that model alone.
    """

    def __init__(
        self,
        lessons: Lessons,
        granularity: str = "patterns",
        costed: History | None = None,
        policies: Mapping[str, Policy] | None = None,
    ) -> None:
        self.lessons, self.granularity = lessons, granularity
        self.own_history, self.history = lessons.history, costed or lessons.history
        self._policies = dict(policies or {})

    @classmethod
    def of(cls, history: History, granularity: str = "patterns") -> "Decider":
        return cls(Lessons(history), granularity)

    @classmethod
    def knowing(cls, learned: Learned, history: History, granularity: str) -> "Decider":
        known = ("calibration", "doubt", "weighting", "row_worth")
        lessons, costed = Lessons(history, **{n: getattr(learned, n) for n in known}), None
        if learned.costs is not None and learned.answers is not None:
            costed = lessons.history_under(learned.costs, learned.answers)
        return cls(lessons, granularity, costed, learned.policies)

    def learned(self) -> Learned:
        lessons, stakes = self.lessons, self.history.stakes
        return Learned(
            lessons.calibration,
            lessons.doubt,
            lessons.weighting,
            lessons.row_worth,
            stakes.costs,
            self.history.answers if stakes.has_costs else None,
            {name: self.policy(name) for name in POLICIES} | self._policies,
        )

    def under(self, costs: Floats | None, *, cross_fitted: bool = True) -> "Decider":
        """The same lessons under other costs of mistakes."""
        if costs is None:
            has_costs = self.history.stakes.has_costs
            return Decider(self.lessons, self.granularity) if has_costs else self
        answers = self.lessons.answers_under(costs, cross_fitted=cross_fitted)
        return Decider(self.lessons, self.granularity, self.lessons.history_under(costs, answers))

    def policy(self, rule: str) -> Policy:
        history = self.history
        if rule in self._policies:
            return self._policies[rule]
        if one_of("rule", rule, [*POLICIES, *history.names]) not in POLICIES:
            is_best = history.leaders.tolist() == [name == rule for name in history.names]
            return self.policy("cvm") if is_best else BestOverall.named(rule, history, self.lessons)
        self._policies[rule] = POLICIES[rule].learn(history, self.lessons, self.granularity)
        return self._policies[rule]

    def given(self, name: str) -> Policy | None:
        return self._policies.get(name)

    def with_policy(self, name: str, policy: Policy) -> "Decider":
        """With one that took more than the history to learn. Other costs leave it behind."""
        return Decider(
            self.lessons, self.granularity, self.history, self._policies | {name: policy}
        )

    @cached_property
    def poller(self) -> Poller:
        own, costs = self.own_history, self.history.stakes.costs
        return Poller(
            own.n_classes,
            (own.totals, self.history.totals) if own.sam_member else None,
            costs,
            None if costs is None else self.lessons.calibration,
            self.lessons.has_leaves,
            self.granularity != "patterns",
        )

    def decide(self, poll: Poll, rule: str) -> Answers:
        return self.policy(rule).decide(poll)

    def supported(self, answers: Answers, poll: Poll) -> Answers:
        """With the rows behind each answer, unless its policy has counted them its own way."""
        if answers.support is not None:
            return answers
        support, exact = self.held_out.support(poll.answers)
        return replace(answers, support=support, exact=exact)

    @cached_property
    def held_out(self) -> HeldOutView:
        return HeldOutView(self.history)

    @cached_property
    def mean_weights(self) -> Floats:
        """Each model's say in DW, averaged over the history's rows, or a spread of them."""
        own = self.own_history
        rows = slice(None, None, len(own.y) // _WEIGHED_ROWS + 1)
        _, say = self.lessons.weighting.blend(own.answers[0, rows], own.probabilities[0, rows])
        return say.mean(axis=0)
