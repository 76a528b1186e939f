import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from dstui.errors import DstuiError
from dstui.examples import data_folder
from dstui.experiments import desjardins
from dstui.pbe.cells import BinnedRows
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.settings import RankSettings
from dstui.pbe.value import uniformity

KNOWLEDGE = data_folder() / "desjardins.toml"


def test_the_bundled_files_are_the_generated_domain():
    assert pd.read_csv(data_folder() / "desjardins.csv").equals(desjardins.generate())
    assert read_knowledge(KNOWLEDGE) == desjardins.knowledge()


def test_the_domain_has_the_stated_uniformities():
    values, y = desjardins.draw(200_000, np.random.default_rng(1))
    sample, stated = BinnedRows(values.T, y, 2), desjardins.knowledge().subsets
    subsets = [tuple(map(list(desjardins.VALUES).index, s.attributes)) for s in stated]
    expected = [statement.uniformity for statement in stated]
    assert uniformity(sample, sample.tally(subsets)) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("gamma", "best"),
    [
        (0.01, ("location",)),
        (0.999, ("location",)),
        (0.9991, ("location", "shape")),
        (0.99997, ("location", "shape")),
        (0.99998, ("location", "shape", "texture", "colour")),
        (1, ("location", "shape", "texture", "colour")),
    ],
)
def test_the_knowledge_file_alone_ranks_as_figure_3(gamma, best):
    ranker = Ranker(None, None, knowledge=read_knowledge(KNOWLEDGE))
    assert ranker.rank(RankSettings(gamma=gamma)).subsets[0].attributes == best


def test_the_reproduction():
    result = desjardins.reproduce(runs=20)
    for row, curve in zip(result.rows, result.learning_curves, strict=True):
        assert row.expected_accuracy == pytest.approx(row.paper_expected_accuracy)
        assert (curve.name, curve.y[0], curve.y[-1]) == (row.attributes, 20, row.correct)
    rows = {row.attributes: row for row in result.rows}
    assert rows["location"].correct == pytest.approx(36, abs=3 * rows["location"].standard_error)
    assert rows["texture"].correct == pytest.approx(20, abs=3 * rows["texture"].standard_error)
    # Equation 13's terms are equal where γ to the power of the extra needs is the gains' ratio.
    expected = [(0.40 / 0.45) ** (1 / 120), (0.45 / 0.48) ** (1 / 2400)]
    assert [c.gamma for c in result.crossovers] == pytest.approx(expected, abs=2e-7)
    assert "collapse with all attributes does not recur" in result.finding
    assert json.dumps(asdict(result), allow_nan=False)


def test_the_finding_follows_the_rows():
    def finding(everything, location):
        return desjardins.finding(
            [
                desjardins.Row("all", 0.98, 0.98, 23.4, everything, None),
                desjardins.Row("location", 0.9, 0.9, 36.4, location, None),
            ]
        )

    apart, alike = finding(35.0, 36.0), finding(24.0, 36.0)
    assert "40: location (36.0, paper 36.4). These do not: all (35.0, paper 23.4)." in apart
    assert "does not recur: they trail the best bias by 13.0 in the paper, and by 1.0" in apart
    assert "These do not: none. The collapse with all attributes recurs" in alike


def test_the_seed_fixes_the_reproduction():
    first, again, other = (desjardins.reproduce(runs=1, seed=seed) for seed in (4, 4, 5))
    assert first == again != other
    with pytest.raises(DstuiError, match="runs cannot be 0"):
        desjardins.reproduce(runs=0)


def test_the_collapse_mostly_recurs_under_both_other_readings():
    result = desjardins.reproduce(runs=20)
    best = max(row.correct for row in result.rows)
    assert [7 < best - reading.correct < 14 for reading in result.readings] == [True, True]
    assert "not tuned" in result.readings_finding
