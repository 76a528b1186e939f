"""The engine's errors and warnings name flags. The app says its own keys in their place."""

import re
from typing import NamedTuple

from dstui.app.keys import STEPS
from dstui.app.steps.guides import GUIDES
from dstui.reports.emphasis import from_parts, parts_of


class Control(NamedTuple):
    """The key's step and action, what it sets, and the word that leads to a value."""

    step: str
    action: str
    noun: str
    before_value: str = ""


def _reading(noun: str, before_value: str = "") -> Control:
    return Control("data", "reading", noun, before_value)


CONTROLS = {
    "--target": Control("data", "use('class')", "class column"),
    "--drop": Control("data", "use('drop')", "dropped columns", "on"),
    "--nominal": Control("data", "use('kind')", "kind", "on"),
    "--numeric": Control("data", "use('kind')", "kind", "on"),
    "--date": Control("data", "use('date')", "dates", "on"),
    "--text": Control("data", "use('text')", "words", "on"),
    "--time": Control("data", "use('time')", "time column"),
    "--group": Control("data", "use('group')", "group column"),
    "--no-time": Control("data", "use('time')", "time column"),
    "--no-group": Control("data", "use('group')", "group column"),
    "--predictions": Control("data", "use('answers')", "models' answers"),
    "--known": Control("data", "use('drop')", "known columns", "on"),
    "--copies": Control("data", "copies", "copies", "for"),
    "--encoding": _reading("encoding", "with"),
    "--sheet": _reading("sheet"),
    "--header": _reading("header"),
    "--no-header": _reading("header"),
    "--separator": _reading("separator", "with"),
    "--skip": _reading("lines to skip", "with"),
    "--missing": _reading("missing values", "with"),
    "--decimal": _reading("decimal mark", "with"),
    "--date-format": _reading("date format", "with"),
    "--id": Control("data", "answers_file", "ID column"),
    "--by": Control("explore", "by_group", "by group", "with"),
    "--pool": Control("learners", "toggle_learner", "pool"),
    "--folds": Control("learners", "settings", "folds"),
    "--repeats": Control("learners", "settings", "repeats"),
    "--seed": Control("learners", "settings", "seed"),
    "--subset": Control("learners", "settings", "subset"),
    "--rule": Control("predict", "rule", "rule", "for"),
    "--where": Control("explore", "ask", "condition"),
    "--measure": Control("explore", "measure", "measure"),
    "--require": Control("explore", "constraints", "required columns"),
    "--forbid": Control("explore", "constraints", "forbidden columns"),
    "--evaluate": Control("explore", "constraints", "own subset"),
    "--knowledge": Control("explore", "constraints", "knowledge file"),
    "--costs": Control("explore", "constraints", "costs file"),
    "--budget": Control("explore", "constraints", "budget"),
    "--miss-cost": Control("app", "costs", "costs", "with"),
    "--miss-cost balanced": Control("app", "balance", "balance"),
}
"""A flag that is not here, such as --trust, is given when the app starts, and stays as it is."""

_FLAG = "(?:{})(?![\\w-])".format("|".join(sorted(CONTROLS, key=len, reverse=True)))
_DETERMINERS = ("fewer", "another", "finer", "smaller", "larger", "a", "an", "their")
_MENTION = re.compile(
    rf"(?P<lead>\b(?:{'|'.join(_DETERMINERS)}|out|of|fewer in|from|without|[Gg]ive) )?"
    rf"(?<!\S)(?P<flags>{_FLAG}(?:(?:,|,? or) {_FLAG})*)"
    r"(?P<after> (?!(?:or|and|to|if|for|makes|tests)\b)(?=\S))?"
)
_FOR_OTHER_USERS = re.compile(
    r" in the app, or --[\w-]+(?: \w+)?| \(\w+ in Python\)|(?<=--miss-cost) LABEL=N"
    r"|dstui rank (?=--measure)"
)
_SUBJECT = re.compile(r"(?:cannot|has|names|needs|does|is|must)\b")


def in_keys(text: str) -> str:
    """Such as "use t (class column) in step 1" for "use --target"."""
    if "--" not in text:
        return text
    return from_parts(
        (_MENTION.sub(_reworded, _FOR_OTHER_USERS.sub("", words)), tone)
        for words, tone in parts_of(text)
    )


def key_of(control: Control) -> str | None:
    keys = (key for guide in GUIDES if guide.step == control.step for key in guide.keys)
    return next((key.names[0] for key in keys if key.action == control.action), None)


def _reworded(mention: re.Match[str]) -> str:
    controls = list(dict.fromkeys(CONTROLS[flag] for flag in re.findall(_FLAG, mention["flags"])))
    if not all(map(key_of, controls)):
        return mention[0]
    lead, after = mention["lead"] or "", mention["after"] or ""
    if lead or (after and _SUBJECT.match(mention.string, mention.end())):
        article = "the " if lead or mention.start() else "The "
        article = "" if lead.strip() in _DETERMINERS else article
        nouns = (f"{c.noun} ({key_of(c)}{_in_step(c)})" for c in controls)
        return f"{lead}{article}{' or '.join(nouns)}{after}"
    steps = [_in_step(c) for c in controls]
    keys = [
        f"{key_of(c)} ({c.noun}){step if step != following else ''}"
        for c, step, following in zip(controls, steps, [*steps[1:], None], strict=True)
    ]
    link = f" {controls[-1].before_value}".rstrip() if after else ""
    return " or ".join(filter(None, [", ".join(keys[:-1]), keys[-1]])) + link + after


def _in_step(control: Control) -> str:
    return f" in step {STEPS.index(control.step) + 1}" if control.step in STEPS else ""
