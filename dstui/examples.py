"""The bundled tables. Light to import: the first screen lists them."""

import os
from pathlib import Path

EXAMPLES = {
    "election": "US voters in 1996",
    "glass": "Glass from crime scenes",
    "iris": "Three species of iris",
    "breast-cancer": "Wisconsin tumour samples",
    "liver": "Blood tests and drinking",
    "voting": "Votes in Congress, 1984",
    "penguins": "Three species, with gaps",
    "clinic": "Made-up tests, with prices",
    "tickets": "Made-up support tickets, with two models' answers and no labels",
    "figure1": "Like Merz's Figure 1",
    "figure3": "Like Merz's Figure 3",
    "desjardins": "A domain after desJardins",
}
FIRST_EXAMPLE, UNLABELLED_EXAMPLE = "election", "tickets"
EXAMPLE_POOL = "figure1.toml"
EXAMPLE_KNOWLEDGE = "desjardins.toml"
EXAMPLE_PRICES = {"clinic": "clinic.toml"}


def data_folder() -> Path:
    """A wheel carries the folder inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"


def locate(source: str | Path) -> Path:
    """The file that a path or an example's name stands for. A real file wins over an example."""
    path = Path(os.path.expanduser(source))
    if not path.is_file() and str(source).lower() in EXAMPLES:
        return data_folder() / f"{str(source).lower()}.csv"
    bundled = (EXAMPLE_POOL, EXAMPLE_KNOWLEDGE, *EXAMPLE_PRICES.values())
    if not path.is_file() and str(source) in bundled:
        return data_folder() / source
    return path


def example_prices(source: str) -> str | None:
    """The costs file that comes with an example."""
    return None if os.path.isfile(source) else EXAMPLE_PRICES.get(source.lower())
