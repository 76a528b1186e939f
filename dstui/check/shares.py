"""Whether something is commoner or rarer in the new rows than chance would make it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

DOUBT = 0.01
"""How often each part of a check may take chance for a change."""


@dataclass(frozen=True)
class Sizes:
    """How many independent rows, or groups, the run and the new rows are each worth."""

    old: float
    new: float

    def differ(self, before: Any, now: Any, doubt: float = DOUBT) -> Any:
        """Fisher's exact test of each pair of shares, with `doubt` shared among them."""
        from scipy.stats import hypergeom  # slow to import

        old, new = round(self.old), round(self.new)
        here = np.round(np.asarray(now) * new)
        total = np.round(np.asarray(before) * old) + here
        chances = hypergeom(old + new, total, new)
        return np.minimum(chances.cdf(here), chances.sf(here - 1)) < doubt / 2 / np.size(now)
