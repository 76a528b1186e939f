"""What the note under Predict's panes says."""

from dstui.app.steps.predict.work import Answered, Checked
from dstui.reports import check_page
from dstui.reports.call_list import CallList
from dstui.reports.comparison.wording import short_name
from dstui.reports.listing_page import ListingPage
from dstui.reports.sheet import percent
from dstui.words import column_of, good


def of_predictions(
    answered: Answered, page: ListingPage | CallList, row: int | None, checked: Checked | None
) -> list[str]:
    """Trouble first, then the row under the cursor, then the list as a whole."""
    said = ["" if row is None else page.row_sentence(row)]
    if isinstance(page, CallList):
        said += [page.reasons_sentence(), page.held_sentence()]
    elif page.sought is not None:
        said.append(page.ranking_sentence() + " c sets a capacity.")
    warnings = page.listing.warnings
    check = checked.check if checked else None
    if check and not check.ok:
        said.insert(0, f"! {check_page.trouble(check, brief=True)} Tab shows the check.")
        # The check says more of these columns than a warning does.
        named = {column.name for column in check.columns}
        warnings = [warning for warning in warnings if column_of(warning) not in named]
    elif check and check.outcome:
        said.append(good("Check OK") + f": {percent(check.outcome.own.accuracy)} right.")
    elif check and check.forecast:
        said.append(good("Check OK") + f": expect {percent(check.forecast.accuracy)} right.")
    run = answered.run
    if run.advised != answered.rule:
        said.append(f"The findings advise {short_name(run.advised)}: r switches to it.")
    return said + ["! " + warning for warning in warnings]


def of_check(checked: Checked, page: str) -> list[str]:
    check, more = checked.check, ""
    if page == "shares" and check.patterns:
        more = check_page.patterns_sentence(check.patterns)
    elif page == "changes" and check.harmless:
        more = check_page.harmless_sentence(check)
    return [check_page.verdict(check), more]
