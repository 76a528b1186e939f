"""The example that docs/methods/pbe.md works by hand is what dstui computes."""

import re
import tomllib
from pathlib import Path

import pytest

from dstui.pbe.knowledge import Knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import subset_name
from dstui.pbe.settings import RankSettings

PAGE = (Path(__file__).parents[2] / "docs/methods/pbe.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("gamma", "column"), [(0.99, 3), (0.999, 4)])
def test_the_table_on_the_page_follows_from_its_knowledge_file(gamma, column):
    stated = Knowledge.from_dict(tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1]))
    subsets = Ranker(None, None, knowledge=stated).rank(RankSettings(gamma)).subsets
    assert len(subsets) == 2
    for subset in subsets:
        line = re.search(rf"^\| {re.escape(subset_name(subset.attributes))} \|(.*)\|$", PAGE, re.M)
        figures = [float(cell) for cell in line[1].split("|")]
        ours = [subset.uniformity, subset.expected_accuracy, subset.needs, subset.value]
        assert ours == pytest.approx([*figures[:3], figures[column]], abs=5e-4)
