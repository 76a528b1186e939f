"""The colours that carry meaning, on a dark ground and on a light one. None carries it alone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colours:
    """`heat` is the ground of a bad, a middling and a good cell; `ink` can be read on all three."""

    good: str
    bad: str
    accent: str
    warning: str
    faint: str
    ink: str
    heat: tuple[str, str, str]
    series: tuple[str, ...]

    def shade(self, goodness: float) -> str:
        """The ground of a cell, for a goodness from 0 to 1."""
        away = min(1, abs(2 * goodness - 1))
        middle, end = (bytes.fromhex(self.heat[i][1:]) for i in (1, 2 if goodness > 0.5 else 0))
        mixed = (round(a + (b - a) * away) for a, b in zip(middle, end, strict=True))
        return "#" + bytes(mixed).hex()


# The green leans to blue and the red to orange, which most colour-blind readers can tell apart.
DARK = Colours(
    good="#5fd7a7",
    bad="#ff8a75",
    accent="#6cb6ff",
    warning="#f2c55c",
    faint="#8b95a3",
    ink="#f2f4f7",
    heat=("#a8382b", "#30353d", "#11795a"),
    series=("#6cb6ff", "#ffa657", "#5fd7a7", "#e89bdc", "#f2e15c", "#b7c0cc"),
)
LIGHT = Colours(
    good="#0a7350",
    bad="#b9351f",
    accent="#0b5fc0",
    warning="#8a5a00",
    faint="#67707c",
    ink="#14171c",
    heat=("#f29a86", "#eceef1", "#74cfab"),
    series=("#0b5fc0", "#c25400", "#0a7350", "#a83a97", "#857000", "#4b5563"),
)
