"""Routes on new rows, beside one source, the best fixed set and two sources with a threshold.

python benchmarks/routes.py TABLE... [--splits N] [--balanced] [--shuffled]
python benchmarks/routes.py --speed TABLE

Each TABLE.csv has its class last and its prices in TABLE.toml. A priced name with a column
NAME_confidence is a model. Tables with models learn from half of their rows, and others from two
thirds; the first split of a table with models takes its first half. The peers mix two choices at
random to meet a spend; a route's plain mean is of what that spend really gets, with no mixing.
--speed times two made tables against a build of TABLE.
"""

# Short form: --help

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

from dstui.decide.route.judge import RouteInputs
from dstui.decide.route.learn import learn_routes
from dstui.decide.sources import Source, open_to, price_of, sources_of
from dstui.prices import priced, read_prices
from dstui.stakes import Stakes
from dstui.tables.coding import Coded, code

SPENDS = np.arange(1, 21) / 20
TARGETS = (0.32, 0.45)


@dataclass(frozen=True)
class Case:
    table: Coded
    answers: np.ndarray
    confidences: np.ndarray
    y: np.ndarray
    labels: list[str]
    models: list[str]
    sources: tuple[Source, ...]

    @classmethod
    def read(cls, path: Path) -> "Case":
        frame = pd.read_csv(path)
        prices = priced(read_prices(path.with_suffix(".toml")))
        models = [own.name for own in prices if f"{own.name}_confidence" in frame]
        y, labels = pd.factorize(frame.pop(frame.columns[-1]).astype(str), sort=True)
        answers = [labels.get_indexer(frame.pop(name).astype(str)) for name in models]
        confidences = [frame.pop(f"{name}_confidence") for name in models]
        shape = len(models), len(y)
        said = np.reshape(answers, shape).T.astype(int), np.reshape(confidences, shape).T
        sources = sources_of(prices, list(frame.columns), models)
        return cls(code(frame), *said, y, list(labels), models, sources)

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.arange(len(self.y))
        if self.models and not seed:
            return rows[: len(rows) // 2], rows[len(rows) // 2 :]
        share = 1 / 2 if self.models else 2 / 3
        return train_test_split(rows, train_size=share, random_state=seed, stratify=self.y)

    def inputs(self, seen: np.ndarray) -> RouteInputs:
        """A model's chance of being right is a logistic curve of its confidence's rank."""
        n_classes = len(self.labels)
        chances = np.full((*self.answers.shape, n_classes), 1 / n_classes)
        for i, answers in enumerate(self.answers.T):
            given, rank = np.flatnonzero(answers >= 0), self.ranks(i, seen)[:, None]
            taught = np.intersect1d(given, seen)
            curve = LogisticRegression().fit(rank[taught], answers[taught] == self.y[taught])
            right = curve.predict_proba(rank[given])[:, 1]
            chances[given, i] = ((1 - right) / (n_classes - 1))[:, None]
            chances[given, i, answers[given]] = right
        return RouteInputs(self.table.values, self.answers, chances)

    def ranks(self, model: int, seen: np.ndarray) -> np.ndarray:
        own = self.confidences[:, model]
        return np.searchsorted(np.sort(own[seen]), own) / len(seen)


class Peers:
    """Each choice is a row of: spend and accuracy on the seen rows, then both on the new ones."""

    def __init__(self, case: Case, seen: np.ndarray, new: np.ndarray, stakes: Stakes) -> None:
        self.case, self.seen, self.new, self.stakes = case, seen, new, stakes
        positions = range(len(case.sources))
        sets = [own for size in range(len(positions) + 1) for own in combinations(positions, size)]
        self.prices = {held: price_of(held, case.sources) for held in sets}
        self.chances = {held: self._chances(held) for held in sets}
        self.together = self._choice(self.prices[sets[-1]], self._answers(sets[-1]))

    def one_source(self) -> np.ndarray:
        singles = [held for held in self.prices if len(held) == 1 or not (held or self.case.models)]
        return np.array([self._choice(self.prices[own], self._alone(own)[0]) for own in singles])

    def fixed_sets(self) -> np.ndarray:
        return np.array([self._choice(self.prices[own], self._answers(own)) for own in self.prices])

    def two_sources(self) -> np.ndarray:
        choices = [*self.one_source()]
        for first, second in permutations(range(len(self.case.sources)), 2):
            both = tuple(sorted((first, second)))
            early, sureness = self._alone((first,))
            late = self._alone((second,))[0] if self.case.models else self._answers(both)
            for bar in np.quantile(sureness[self.seen], np.linspace(0, 1, 41)):
                unsure = sureness < bar
                spends = np.where(unsure, self.prices[both], self.prices[first,])
                choices.append(self._choice(spends, np.where(unsure, late, early)))
        return np.array(choices)

    def _alone(self, held: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        if not self.case.models:
            answers = self._answers(held)
            return answers, -self.stakes.expected_cost(self.chances[held], answers)
        answers = self.case.answers[:, held[0]]
        return answers, np.where(answers < 0, -np.inf, self.case.confidences[:, held[0]]).clip(-1)

    def _answers(self, held: tuple[int, ...]) -> np.ndarray:
        return self.stakes.cheapest(self.chances[held])

    def _choice(self, spends: np.ndarray | float, answers: np.ndarray) -> list[float]:
        spends, y = np.broadcast_to(spends, len(answers)), self.case.y
        return [
            figure
            for rows in (self.seen, self.new)
            for figure in (spends[rows].mean(), accuracy(answers[rows], y[rows], self.stakes))
        ]

    def _chances(self, held: tuple[int, ...]) -> np.ndarray:
        case, seen = self.case, self.seen
        columns, models = open_to(held, case.sources, case.table.values.shape[1], len(case.models))
        if not (columns or models):
            return np.tile(np.bincount(case.y[seen]) / len(seen), (len(case.y), 1))
        peer, parts = LogisticRegression(max_iter=300, tol=1e-3), []
        flags = OneHotEncoder(sparse_output=False).fit_transform
        for i in models:
            line = SplineTransformer(n_knots=3, degree=1).fit_transform(
                case.ranks(i, seen)[:, None]
            )
            parts += [flags(case.answers[:, [i]]) * own[:, None] for own in line.T]
        for i in columns:
            own = case.table.values[:, [i]]
            scaled = np.nan_to_num((own - np.nanmean(own[seen])) / (np.nanstd(own[seen]) or 1))
            parts.append(flags(own) if case.table.schema.nominal[i] else scaled)
        if not case.models and len(seen) >= 1000:
            peer = LGBMClassifier(n_estimators=60, num_leaves=8, reg_lambda=1, n_jobs=1, verbose=-1)
        X = pd.DataFrame(np.hstack(parts))
        chances = peer.fit(X.iloc[seen], case.y[seen]).predict_proba(X)
        chances[seen] = cross_val_predict(
            peer, X.iloc[seen], case.y[seen], cv=3, method="predict_proba"
        )
        return chances


def accuracy(answers: np.ndarray, y: np.ndarray, stakes: Stakes) -> float:
    return 100 * float(np.average(answers == y, weights=stakes.weights(y)))


def hull(choices: np.ndarray) -> np.ndarray:
    """The choices that no mix of others beats on the seen rows."""
    kept: list[np.ndarray] = []
    for own in choices[np.lexsort((-choices[:, 1], choices[:, 0]))]:
        if kept and own[1] <= kept[-1][1]:
            continue
        while (
            len(kept) > 1 and np.linalg.det([(kept[-1] - kept[-2])[:2], (own - kept[-2])[:2]]) > 0
        ):
            kept.pop()
        kept.append(own)
    return np.array(kept)


def price_to_reach(choices: np.ndarray, wanted: float) -> float:
    reaching = choices[choices[:, 3] >= wanted]
    return float(reaching[:, 2].min()) if len(reaching) else np.nan


def judged(case: Case, seed: int, balanced: bool, with_peers: bool) -> dict[str, dict[str, float]]:
    seen, new = case.split(seed)
    counts = np.bincount(case.y[seen])
    stakes = Stakes(counts.mean() / counts if balanced else None)
    inputs, started = case.inputs(seen), time.process_time()
    routes = learn_routes(
        inputs.rows(seen), case.y[seen], case.sources, case.table.schema, case.labels,
        models=case.models, stakes=stakes, seed=seed,
    )  # fmt: skip
    seconds, have = time.process_time() - started, np.ones((len(new), len(case.sources)), bool)
    followed = (routes.follow(route, inputs.rows(new), have) for route in routes.frontier)
    ours = np.array(
        [
            (r.spend, 100 * r.accuracy, f.spent.mean(), accuracy(f.classes, case.y[new], stakes))
            for r, f in zip(routes.frontier, followed, strict=True)
        ]
    )
    peers = Peers(case, seen, new, stakes) if with_peers else None
    # The mark is the best model on the new rows, or a point below all the columns together.
    price, mark = price_of(range(len(case.sources)), case.sources), np.nan
    if case.models:
        alone = [accuracy(own[new], case.y[new], stakes) for own in case.answers.T]
        price, mark = case.sources[np.argmax(alone)].price, max(alone)
    elif peers:
        mark = peers.together[3] - 1
    spends = np.maximum(SPENDS * price, ours[0, 0])
    picked = ours[[routes.frontier.index(routes.chosen(spend)) for spend in spends]]
    paying = spends <= ours[-1, 0]  # beyond the dearest route, more money buys nothing
    ratios, chosen = picked[paying, 2] / spends[paying], ours[routes.default]
    figures = {
        "Route": {
            "mean": picked[:, 3].mean(),
            "mean, mixed": np.interp(spends, ours[:, 0], ours[:, 3]).mean(),
            **{
                f"at {share:.0%} of it": ours[ours[:, 0] <= max(share * price, ours[0, 0])][-1, 3]
                for share in TARGETS
            },
            "at the price": picked[-1, 3],
            "% of it to match": 100 * price_to_reach(ours, mark) / price,
            "shown - real": (picked[:, 1] - picked[:, 3]).mean(),
            "spent/asked": ratios.mean() if len(ratios) else np.nan,
            "most spent/asked": (picked[:, 2] / spends).max(),
            "chosen": chosen[3],
            "chosen % of price": 100 * chosen[2] / price,
            "chosen shown - real": chosen[1] - chosen[3],
            "chosen buys": chosen[0] > 0,
            "CPU s": seconds,
        }
    }
    for name, choices in peers_of(peers).items():
        mixed = np.interp(spends, choices[:, 0], choices[:, 3])
        figures[name] = {
            "mean, mixed": mixed.mean(),
            **{
                f"at {share:.0%} of it": np.interp(share * price, choices[:, 0], choices[:, 3])
                for share in TARGETS
            },
            "at the price": mixed[-1],
            "% of it to match": 100 * price_to_reach(choices, mark) / price,
            "chosen": choices[-1, 3],
            "chosen % of price": 100 * choices[-1, 2] / price,
        }
    if peers:
        figures["All sources"] = {"at the price": peers.together[3]}
    return figures


def peers_of(peers: Peers | None) -> dict[str, np.ndarray]:
    if peers is None:
        return {}
    return {
        "One source": hull(peers.one_source()),
        "Fixed set": hull(peers.fixed_sets()),
        "Two sources": hull(peers.two_sources()),
    }


def made(n_priced: int, n_rows: int = 8_000) -> Case:
    """Four free columns, and priced ones of which each tells less than the last."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4 + n_priced))
    odds = X[:, :4].sum(axis=1) / 3 + X[:, 4:] @ (1.5 * 0.8 ** np.arange(n_priced))
    y = (odds + 1.5 * X[:, 4] * X[:, 5] + rng.logistic(size=n_rows) > 0).astype(int)
    prices = rng.uniform(1, 20, n_priced).round(1)
    sources = tuple(Source(f"x{4 + i}", own, columns=(4 + i,)) for i, own in enumerate(prices))
    table, none = code(pd.DataFrame(X).add_prefix("x")), np.empty((n_rows, 0), dtype=int)
    return Case(table, none, none, y, ["no", "yes"], [], sources)


def speed(yardstick: Path, tables: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as empty:  # so that no earlier fit is reused
        command = [sys.executable, "-m", "dstui", "build", yardstick, "--jobs", "1", "--json"]
        homes = {f"XDG_{kind}_HOME": empty for kind in ("CACHE", "DATA", "STATE")}
        subprocess.run(command, env=os.environ | homes, check=True, capture_output=True)
    build = os.times().children_user + os.times().children_system
    print(f"A default build of {yardstick.stem}: {build:.1f} CPU s")
    cases = {f"{n} priced columns": made(n) for n in (4, 30)}
    for name, case in (cases | {path.stem: Case.read(path) for path in tables}).items():
        rows = np.arange(len(case.y))[:8_000]
        inputs, started = case.inputs(rows).rows(rows), time.process_time()
        learn_routes(inputs, case.y[rows], case.sources, case.table.schema, case.labels)
        seconds = time.process_time() - started
        print(f"{name}, {len(rows):,} rows: {seconds:.1f} CPU s, {seconds / build:.2f} of that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--first-split", type=int, default=0)
    parser.add_argument("--balanced", action="store_true", help="every class counts the same")
    parser.add_argument("--shuffled", action="store_true", help="shuffle the labels")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--speed", type=Path, metavar="TABLE")
    args = parser.parse_args()
    if args.speed:
        speed(args.speed, args.tables)
        return
    for path in args.tables:
        case, results = Case.read(path), []
        for seed in range(args.first_split, args.first_split + args.splits):
            if args.shuffled:
                np.random.default_rng(seed).shuffle(case.y)
            figures = judged(case, seed, args.balanced, not (args.no_peers or args.shuffled))
            results.append(pd.DataFrame(figures, dtype=float))
        of_figure = pd.concat(results).groupby(level=0, sort=False)
        shown = of_figure.mean().map("{:.2f}".format)
        if args.splits > 1:
            shown += of_figure.sem().map(" ± {:.2f}".format)
            misses = args.splits - of_figure.count().loc["% of it to match"]
            shown.loc["splits without a match"] = misses.astype(str)
        print(f"\n{path.stem}\n{shown.replace('^nan.*', '', regex=True).to_string()}", flush=True)


if __name__ == "__main__":
    main()
