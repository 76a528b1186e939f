import numpy as np

from dstui.experiments import merz
from dstui.learners.pools import POOLS
from dstui.reports.paper_pages import merz_page
from dstui.selection.build.building import BuildContext


def test_the_best_configuration_is_numbered_from_one_and_named(monkeypatch):
    def accuracies(self, trial):
        """The ninth tree is best on average, though the second wins the first run."""
        scores = np.full((2, 3 + 25), 0.5)
        scores[:, 3 + 8] = 0.7
        scores[:, 3 + 1] = 0.8 if trial.run == 0 else 0.5
        scores[:, -1] = 0, 0.9
        return scores

    monkeypatch.setattr(merz._Trials, "__call__", accuracies)
    monkeypatch.setattr(merz, "compile_trees", lambda *_: None)
    cells = merz.reproduce([1, 5], runs=2, seed=0, context=BuildContext())
    best = {(cell.table, cell.examples): cell for cell in cells if cell.method == "best"}
    ninth = POOLS["merz"].learners[8].name
    assert (best[1, 100].configuration, best[1, 100].model, best[1, 100].ours) == (9, ninth, 0.7)
    assert [best[1, size].paper_configuration for size in (50, 100, 150)] == [9, 12, 10]
    assert (best[5, 50].configuration, best[5, 50].model) == (25, "SAM")
    assert {cell.configuration for cell in cells if cell.method != "best"} == {None}
    assert f"#9 {ninth}; #25 SAM." in list(merz_page(cells, 2))[-1]
