"""The keys and the help of Data."""

from dstui.app.keys import Guide, Key
from dstui.declaring import settings_of
from dstui.tables.settings import ReadSettings

READING = tuple(s.name for s in settings_of(ReadSettings) if s.section == "file")
_HERE = ("columns",)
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
        Key(
            "m",
            "use('time')",
            "Make this column the time, to test on later rows",
            "time",
            _HERE,
            settings=("time",),
        ),
        Key(
            "d",
            "use('date')",
            "Use this column's dates as inputs",
            "input",
            _HERE,
            settings=("date",),
        ),
        Key(
            "x",
            "use('text')",
            "Use this column's words as inputs",
            "use its words",
            _HERE,
            settings=("text",),
        ),
        Key(
            "a",
            "use('answers')",
            "Mark this column as a model's answers",
            "answers",
            _HERE,
            settings=("predictions",),
        ),
        Key(
            "t", "use('class')", "Make this column the class", "class", _HERE, settings=("target",)
        ),
        Key(
            "n",
            "use('kind')",
            "Switch this column between numeric and nominal",
            "kind",
            _HERE,
            settings=("nominal", "numeric"),
        ),
        Key(
            "space",
            "use('drop')",
            "Drop this column, or bring it back",
            "drop",
            _HERE,
            settings=("drop", "known"),
        ),
        Key(
            "u",
            "use('group')",
            "Keep rows that share this column in one fold",
            "group",
            _HERE,
            settings=("group",),
        ),
        Key("f", "answers_file", "Add a model's answers from a file, matched by an ID column"),
        Key("p", "price", "Give this column, or its model, a price", settings=("costs",)),
        Key(
            "c",
            "copies",
            "Count copies of a row once, hold them out together, or keep them",
            settings=("copies",),
        ),
        Key(
            "r",
            "reading",
            "Set the encoding, sheet, header, separator, lines to skip, gaps or formats",
            "read options",
            settings=READING,
        ),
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
            "dstui looks at how the rows were gathered, and says below how it will hold them out. "
            "An ID that repeats becomes the group, and u undoes that. Copies of a row count once, "
            "and c changes that. A column that gives the class away is set aside; if it is known "
            "before the class is, Space brings it back.",
            "If later rows do worse than earlier ones, their date becomes the time, and m sets or "
            "undoes that: every model then learns from the past and "
            "is scored on what follows, which is how it will be used. Dates and free text are "
            "inputs only if you ask, with d and x, since a date often gives the class away. The "
            "same key again undoes each choice.",
            "If you have models already, put their answers in columns, as labels or probabilities, "
            "and mark each with a; f adds a file of them. They must be held-out answers, from "
            "a model that never saw the row. Nothing is then fitted, unless you also choose a "
            "pool in step 2.",
            "If a column or a model's answer costs something to get, p says how much. The advice "
            "then weighs what each is worth against its price.",
            "If some mistakes cost more than others, as when the class that matters is rare, $ "
            "says what each costs and B balances them. That works in any step, and refits nothing.",
        ),
    },
)
