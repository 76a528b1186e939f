"""The choice of subsets alone, for learners that must choose inside each training fold."""

from dataclasses import dataclass

from dstui.arrays import Integers
from dstui.pbe.constraints import Constraints
from dstui.pbe.curves import fitted_constant
from dstui.pbe.scorer import Scorer
from dstui.pbe.search import EXACT_WORK, Search
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import Study
from dstui.progress import Monitor
from dstui.tables.coding import Coded

QUICK_WORK = EXACT_WORK // 15


@dataclass(frozen=True)
class SubsetChooser:
    """The ranking's search, with a smaller budget for enumeration and no replay."""

    settings: RankSettings

    def __call__(self, table: Coded, y: Integers) -> list[tuple[int, ...]]:
        """The column positions of the leading subsets, best first: at least one, none empty."""
        settings, monitor = self.settings, Monitor()
        constraints = Constraints(table.schema.names, settings)
        study = Study(table, y, None, settings.seed, monitor)
        if settings.c != "auto":
            c = float(settings.c or 1)
        else:
            c = fitted_constant(study, constraints, monitor) if settings.curve == "step" else 1.0
        search = Search(Scorer(study.sample, settings, c, monitor), constraints, settings.top)
        search.beam()
        search.enumerate(QUICK_WORK)
        return search.leaders()
