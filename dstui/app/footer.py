"""Which keys the footer offers, the most useful first."""

from dstui.app.steps.step import Step
from dstui.app.widgets.bars import Hint
from dstui.miss_costs import is_lopsided


def hints_for(step: Step) -> list[Hint]:
    own = [
        ("+/-" if key.names[0] == "+" else key.names[0], part.hint(key))
        for part in step.all_parts
        for key in part.guide.keys
        if not key.panes or step.pane_id in key.panes
    ]
    session, several_panes = step.session, len(step.pane_ids()) > 1
    offered = [
        *((hint, True) for hint in own if hint[0] == "Enter"),
        (("Ctrl+C", "cancel"), any(job.long for job in step.jobs.running)),
        (("B", "balance costs"), is_lopsided(session.classes.values()) and not session.miss_costs),
        (("Tab", "pane"), several_panes),
        *((hint, True) for hint in own if hint[0] != "Enter"),
        *((hint, True) for hint in step.shared_hints()),
        (("$", "costs"), session.miss_costs),
        (("Ctrl+S", "save"), session.finished_run),
        (("w", "warnings"), session.warnings),
        (("z", "zoom"), several_panes),
    ]
    always = [("Ctrl+P", "all actions"), ("?", "help"), ("q", "quit")]
    return [hint for hint, wanted in offered if wanted and hint[1]] + always
