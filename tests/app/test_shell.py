from pathlib import Path

import pytest
from rich.text import Text

from dstui.app.keys import ANY_TABLE, ANYWHERE
from dstui.app.keys_page import refreshed
from dstui.app.setting_words import in_keys
from dstui.app.steps.guides import GUIDES, OTHER_SETTINGS
from dstui.app.widgets.pane import Pane, _changed_cells
from dstui.examples import FIRST_EXAMPLE
from dstui.plan import SETTINGS
from dstui.words import flag, styled
from tests.app.driver import TO_EXPLORE, in_loop, using
from tests.made import HOSTILE, parts, write_parts


@in_loop
async def test_users_text_stays_text():
    frame = parts(labels=HOSTILE).rename(
        columns={"size": "w [kg]", "heat": "[@click=app.quit]\x1b[2J"}
    )
    frame.to_csv("[b].csv", index=False)
    async with using("[b].csv --pool quick --repeats 1", (160, 48)) as user:
        for keys in (), TO_EXPLORE, ("x", "escape", "5"):
            await user.press(*keys)
            assert all(label in user.screen for label in HOSTILE)
            assert "\x1b" not in user.screen
        await user.press("6", "t")
        assert "w [kg]" in user.screen
        await user.answer("[/]")
        assert "holds text such as '[/]'" in user.words


@in_loop
async def test_the_look_and_recent_files_are_remembered():
    async with using(write_parts("mine.csv")) as user:
        await user.press("T", "A")
    async with using() as user:
        assert user.app.theme == "dstui-light"
        assert user.screen.isascii()
        assert "mine.csv" in user.screen
        await user.press("o", *"mi", "tab")
        assert user.app.focused.value == "mine.csv"


@in_loop
async def test_a_narrow_screen_shows_one_pane_and_keeps_the_selection():
    async with using("iris --pool quick") as user:
        await user.press(*TO_EXPLORE, "g", "down")
        regions = user.app.step.pane
        await user.resize(50, 20)
        assert ("Regions" in user.screen, "Subsets" in user.screen) == (True, False)
        await user.press("tab")
        assert ("Regions" in user.screen, regions.row) == (False, 1)
        await user.resize(80, 24)
        await user.pilot.click(regions, offset=(5, 2))
        await user.wait()
        assert (regions.is_current, regions.row) == (True, 0)


@in_loop
async def test_every_key_has_an_action_and_a_palette_entry_and_every_pane_its_help():
    async with using("iris --pool quick") as user:
        await user.press(*TO_EXPLORE)
        parts = [part for step in user.app.main.steps.values() for part in step.all_parts]
        owners = {"app": user.app, "table": user.app.step.pane}
        owners |= {part.guide.name: part for part in parts}
        for guide in GUIDES:
            for key in guide.keys:
                assert hasattr(owners[guide.name], "action_" + key.action.partition("(")[0])
        explained = {pane for part in parts for pane in part.guide.help}
        assert {pane.id for pane in user.app.query(Pane)} == explained
        await user.press("ctrl+p", *"zzz", "pagedown", "enter", "escape", "1", "ctrl+p")
        assert user.app.screen._list.sheet.n_rows == sum(
            len(guide.keys) for guide in (*GUIDES, OTHER_SETTINGS)
        )
        await user.press(*"every", "space", *"wrong", "enter")
        assert "Rows that every model gets wrong" in user.screen


@pytest.mark.parametrize("guide", GUIDES[2:], ids=lambda guide: guide.name)
def test_no_step_hides_a_shared_key(guide):
    def names(*guides):
        return {name for guide in guides for key in guide.keys for name in key.keys.split(",")}

    assert names(guide) & names(ANYWHERE, ANY_TABLE) == set()


def test_the_keys_page_is_up_to_date():
    page = (Path(__file__).parents[2] / "docs/keys.md").read_text("utf-8")
    assert page == refreshed(page), "run: python -m dstui.app.keys_page docs/keys.md"


@in_loop
async def test_no_color_sends_none_in_any_theme_and_keeps_the_cursor(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using() as user:
        for _ in range(3):
            await user.press("T")
            strips = user.app.screen._compositor.render_strips()
            segments = [s for strip in strips for s in strip if s.style]
            colours = [colour for s in segments for colour in (s.style.color, s.style.bgcolor)]
            assert all(colour is None or colour.is_default for colour in colours)
            assert any(s.style.reverse and f">{FIRST_EXAMPLE}" in s.text for s in segments)


def test_only_the_cells_that_changed_are_sent_again():
    def bar(done):
        return Text.assemble("fits ", ("#" * done, "blue"), ("." * (9 - done), "dim"), " of 9")

    assert _changed_cells(bar(2), bar(4)) == range(7, 9)
    assert _changed_cells(Text("ab"), Text.assemble("a", ("b", "red"))) == range(1, 2)
    assert _changed_cells(Text("日本"), Text("日x")) == range(4)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (styled("Use fewer {--folds}."), "Use fewer folds (s in step 2)."),
        (styled("Use {}.", flag("nominal", "lot")), "Use n (nominal) in step 1 on lot."),
        (styled("Use {--miss-cost balanced}."), "Use B."),
        (styled("Give {--positive}."), "Give positive (Ctrl+P)."),
        (styled("Column {} is odd.", "--time"), "Column --time is odd."),
    ],
)
def test_settings_become_keys_and_users_text_stays(said, shown):
    assert in_keys(said) == shown


def test_every_keys_setting_is_declared():
    assert {name for g in GUIDES for key in g.keys for name in key.settings} < set(SETTINGS)


@in_loop
async def test_warnings_and_errors_name_keys_but_the_command_keeps_its_flags():
    parts().assign(size=lambda frame: frame["size"].mask(frame.index < 9, -999)).to_csv("t.csv")
    async with using("t.csv --target result --folds 99 --pool quick") as user:
        assert any("--missing -999" in warning for warning in user.session.warnings)
        await user.press("w")
        assert "use r (missing) in step 1 with -999" in user.words
        await user.press("escape", "enter", "enter")
        assert "fewer folds (s in step 2)" in user.words
        await user.press("escape", "C")
        assert "--folds 99" in user.words
