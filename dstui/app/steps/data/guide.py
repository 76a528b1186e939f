"""The keys and the help of Data."""

from dstui.app.keys import Guide, Key

_TABLE = (
    "dstui learns from a table in which one column, the class, is what you want to predict. Choose "
    "an example, a recent file, or open your own. Nothing is fitted until step 3."
)

GUIDE = Guide(
    "data",
    keys=(
        Key("enter", "accept", "Use the highlighted table", "next"),
        Key(
            "o", "open", "Open a table, a saved run or a knowledge file", "open a file", ("tables",)
        ),
        Key("t", "target", "Make this column the class", "class", ("columns",)),
        Key("n", "kind", "Switch this column between numeric and nominal", "kind", ("columns",)),
        Key("space", "drop", "Drop this column, or bring it back", "drop", ("columns",)),
        Key("u", "group", "Keep rows that share this column in one fold", "group", ("columns",)),
        Key("r", "reading", "Set the encoding, the sheet or the header", "read options"),
        Key("i", "tour", "Take the tour of both methods"),
    ),
    help={
        "tables": (_TABLE, "New to this? Take the tour, near the top of the list."),
        "columns": (
            _TABLE,
            "A numeric column holds amounts; a nominal one holds names or codes with no order. "
            "Gaps are missing values, which are fine. A column that cannot help, such as a row "
            "number, is set aside with the reason. Group by a column if several rows belong to one "
            "customer or patient: they are then held out together.",
        ),
    },
)
