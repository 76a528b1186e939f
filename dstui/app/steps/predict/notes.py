"""What the note under Predict's panes says."""

from dstui.app.steps.predict.work import Answered, Checked
from dstui.reports import check_page
from dstui.reports.call_list import CallList
from dstui.reports.emphasis import good
from dstui.reports.sheet import percent


def of_predictions(
    answered: Answered, calls: CallList, row: int | None, checked: Checked | None
) -> list[str]:
    """Trouble first, then the row under the cursor, then the list as a whole."""
    said = ["" if row is None else calls.row_sentence(row), calls.ranking_sentence()]
    if checked and not checked.check.ok:
        said.insert(0, f"! {check_page.trouble(checked.check, brief=True)} Tab shows the check.")
    elif checked and (forecast := checked.check.forecast):
        expect = (
            f": nothing that matters has changed; expect {percent(forecast.accuracy)} accuracy."
        )
        said.append(good("Checked") + expect)
    comparison = answered.run.comparison
    if comparison and comparison.advised != answered.rule:
        said.append(
            f"Compare advises {check_page.rule_title(comparison.advised)}: r switches to it."
        )
    warnings = answered.scored.warnings if answered.scored else []
    return said + [f"! {warning}" for warning in warnings]


def of_check(checked: Checked, page: str) -> list[str]:
    check, more = checked.check, ""
    if page == "shares" and check.patterns:
        more = check_page.patterns_sentence(check.patterns)
    elif page == "changes" and check.harmless:
        more = check_page.harmless_sentence(check)
    return [check_page.verdict(check), more]
