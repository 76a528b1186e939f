"""Every constant that shapes what is learned from a history."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """A policy keeps those that it decides by as fields, so a change reaches no saved run."""

    most_entries: int = 30_000
    most_entry_cells: int = 4_000_000
    floors: tuple[float, float] = (1e-4, 1e-3)
    """Added before a logarithm, so that a model's "never" can be softened: less if a class is
    rare."""
    calibration_pull: float = 2.0

    odds_against_skill: float = 40
    """The clearest of many models is tested, so luck among few groups must be ruled out firmly."""
    odds_against_uneven_classes: float = 3

    pool_pull: float = 10.0
    leader_pull: float = 30.0
    handicap: float = 5.0
    """The lead in log likelihood at which the pool gets half of the say. It was fitted to that very
    measure on these very entries, so with few rows a smaller lead is no evidence."""
    rows_per_point: float = 500
    """The handicap falls by 1 for this many rows: the pool's risk fades, and the blend's stays."""
    small_rows: float = 2_500
    """Below this, the pool's share is at most the rows' share of it, and the correction has one."""
    sure_lead: float = 100
    """A lead in log likelihood that no small table gives by luck, and that lifts that limit."""
    correction_pull: float = 0.125
    """Weak, since what is mixed in should err on the bold side."""
    correction_share: float = 0.3
    correction_rows: tuple[float, float] = (50, 110)
    """The rows for each class over which it rises to that share: it has much to learn."""
    bare_label_rows: tuple[float, float] | None = (5, 20)
    """The same where no model gives chances. Nothing else then knows what a label is worth, so the
    correction rises to a half, on a table of any size."""
    least_signal: float = 20.0
    """How far the blend's log likelihood must lead the class shares' for a correction. On labels
    that are noise, held-out answers lean to the wrong class, and reversing them would seem a
    gain."""

    prior_rows: float = 30
    ridge: float = 0.04
    local_pull: float = 60.0
    most_nearby_cells: int | None = 250_000


RECIPE = Recipe()
