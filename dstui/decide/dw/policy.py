"""DW as a way of deciding."""

from dstui.arrays import Floats
from dstui.decide.calibration import GroupDoubt
from dstui.decide.dw.weighting import Weighting
from dstui.decide.lessons import Lessons
from dstui.decide.policy import Answers, Poll, Rule
from dstui.selection.history import History
from dstui.stakes import Stakes
from dstui.stored import stored


@stored
class DynamicWeighting(Rule):
    """The class of least expected cost, by chances that no cost changes."""

    weighting: Weighting
    doubt: GroupDoubt
    costs: Floats | None

    @classmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> "DynamicWeighting":
        return cls(lessons.weighting, lessons.doubt, history.stakes.costs)

    def decide(self, poll: Poll) -> Answers:
        shares, say = self.weighting.blend(poll.own_answers, poll.probabilities)
        chances = self.doubt.apply(shares)
        return Answers(Stakes(self.costs).cheapest(chances), chances, say)
