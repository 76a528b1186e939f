"""What a half-typed condition could go on to be."""

from dstui.insight.conditions import facets_of, written
from dstui.insight.parsing import AND, TEST, find_facet, outside_quotes
from dstui.tables.schema import Schema


def completions(text: str, schema: Schema) -> tuple[int, list[str]]:
    """Where the last word starts, and the columns, tests or values that could stand there."""
    start = max((joint.end() for joint in outside_quotes(AND, text)), default=0)
    clause = text[start:]
    for test in outside_quotes(TEST, clause):
        if facet := find_facet(clause[: test.start()], schema):
            at = max([test.end(), *(m.end() for m in outside_quotes(r",|in\s*\(", clause))])
            labels = (facet.labels(schema) or {}).values()
            return _starting(text, start + at, [written(label) for label in labels])
    facet = find_facet(clause, schema)
    if facet and clause.endswith(" "):
        tests = ["= ", "!= ", "in ("] if facet.labels(schema) else ["> ", "<= ", "= "]
        return len(text), [*tests, "is missing"]
    return _starting(text, start, [f"{facet.name(schema)} " for facet in facets_of(schema)])


def _starting(text: str, at: int, words: list[str]) -> tuple[int, list[str]]:
    typed = text[at:].lstrip()
    wanted = typed.lstrip('"').casefold()
    return len(text) - len(typed), [w for w in words if w.lstrip('"').casefold().startswith(wanted)]
