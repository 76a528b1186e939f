"""Merz's three rules, and one model alone. In each, some of the models vote.

The paper gives only the class. The chances are ours, and are those of the models that voted,
so an answer need not be the likeliest class.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.calibration import Calibration, GroupDoubt
from dstui.decide.lessons import Lessons
from dstui.decide.newton import likeliest
from dstui.decide.policy import Answers, Poll, Rule
from dstui.selection.held_out_view import backed_shares, right_by_backing
from dstui.selection.history import DECLINED, History
from dstui.selection.paper_view import PaperView
from dstui.selection.patterns import best, vote
from dstui.stored import stored

_MOST_ROWS = 4_000


@stored
class Backing:
    """Voters' mean chances ignore how far the pool agrees, so they are weighed together with that.

    `right` is how often a class that k models back is the right one: classes × k.
    """

    right: Floats
    floor: float
    weights: Floats
    offsets: Floats

    @classmethod
    def learn(
        cls, history: History, lessons: Lessons, voters_of: Callable[[Integers], Mask]
    ) -> "Backing":
        """`voters_of` gives the voters that some rows of the history would get as new rows."""
        rows = np.sort(np.random.default_rng(0).permutation(len(history.y))[:_MOST_ROWS])
        calibration, prior = lessons.calibration, np.r_[0.5, 0.5, np.zeros(history.n_classes)]
        untrained = cls(right_by_backing(history), calibration.floor, prior[:2], prior[2:])
        means = _mean(calibration.apply(history.probabilities[0, rows]), voters_of(rows))
        logs = untrained._logs(means, history.answers[0, rows]).transpose(0, 2, 1)
        pull = np.full(len(prior), lessons.recipe.pool_pull)
        fit = likeliest(logs[None], history.y[rows], lessons.row_worth, prior, pull)
        return replace(untrained, weights=fit[0][0], offsets=fit[1][0])

    def apply(self, means: Floats, answers: Integers) -> Floats:
        scores = np.tensordot(self.weights, self._logs(means, answers), 1) + self.offsets
        return np.asarray(softmax(scores, axis=1))

    def _logs(self, means: Floats, answers: Integers) -> Floats:
        return np.log(np.array([means, backed_shares(self.right, answers)]) + self.floor)


@stored
class Ballot:
    """How voters come to one answer. `totals` are the models' in P, and break ties."""

    totals: Floats
    calibration: Calibration
    doubt: GroupDoubt
    backing: Backing | None

    @classmethod
    def of(cls, history: History, lessons: Lessons, backing: Backing | None = None) -> "Ballot":
        return cls(history.totals, lessons.calibration, lessons.doubt, backing)

    def count(self, poll: Poll, voters: Mask) -> Answers:
        """`voters` is the same for all rows, or rows × models. If all decline, chances decide."""
        heard = np.flatnonzero(np.atleast_2d(voters).any(axis=0))
        voters, answers = np.broadcast_to(voters, poll.answers.shape), poll.answers[:, heard]
        chances = _mean(self.calibration.apply(poll.probabilities, heard), voters[:, heard])
        if self.backing:
            chances = self.backing.apply(chances, poll.answers)
        chances = self.doubt.apply(chances)
        classes = answers[:, 0]
        if len(heard) > 1:
            classes = vote(answers, voters[:, heard], self.totals[heard], chances.shape[1])
        if (declined := answers == DECLINED).any():
            silent = (declined | ~voters[:, heard]).all(axis=1)
            classes = np.where(silent, chances.argmax(axis=1), classes)
        return Answers(classes, chances, voters / voters.sum(axis=1, keepdims=True))


@stored
class BestOverall(Rule):
    """CVM: the model with the best record, or the vote of those that tie for it."""

    ballot: Ballot
    voters: Mask

    @classmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> "BestOverall":
        return cls(Ballot.of(history, lessons), history.leaders)

    @classmethod
    def named(cls, name: str, history: History, lessons: Lessons) -> "BestOverall":
        """One model alone, whatever its record."""
        return cls(Ballot.of(history, lessons), np.array(history.names) == name)

    @property
    def needs(self) -> Mask:
        return self.voters

    def decide(self, poll: Poll) -> Answers:
        return self.ballot.count(poll, self.voters)


@stored
class Majority(Rule):
    """SAM: every model votes."""

    ballot: Ballot
    voters: Mask

    @classmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> "Majority":
        voters = np.ones(len(history.names), dtype=bool)
        voters[-1] = not history.sam_member  # SAM does not vote in itself
        backing = Backing.learn(history, lessons, lambda _: voters[None])
        return cls(Ballot.of(history, lessons, backing), voters)

    def decide(self, poll: Poll) -> Answers:
        return self.ballot.count(poll, self.voters)


@stored
class BestNearby(Rule):
    """DS: the models with the best record among the rows that got the most similar answers."""

    ballot: Ballot
    view: PaperView

    @classmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> "BestNearby":
        view = PaperView.of(history, granularity, lessons.row_worth)

        def voters_of(rows: Integers) -> Mask:
            assert history.responses is not None
            answers = history.answers[0, rows]
            own = (answers == history.responses[rows]).all(axis=1, keepdims=True)
            correct = view.by_pattern.closest(answers)[0][:, 2:]
            return best((correct - own * history.credit[rows]).round(9))

        return cls(Ballot.of(history, lessons, Backing.learn(history, lessons, voters_of)), view)

    def decide(self, poll: Poll) -> Answers:
        located = self.view.locate(poll.answers, poll.leaves)
        voters = best(np.where(poll.answers == DECLINED, -1, located.correct))
        answers = self.ballot.count(poll, voters)
        return replace(answers, support=located.support, exact=located.exact)

    def supporting_rows(self, history: History, poll: Poll) -> Integers:
        return self.view.supporting_rows(history, poll.answers[0], poll.leaves[0])


def _mean(chances: Floats, voters: Mask) -> Floats:
    if chances.shape[1] == 1:
        return chances[:, 0]
    return np.asarray((chances * voters[..., None]).sum(axis=1) / voters.sum(axis=1, keepdims=True))
