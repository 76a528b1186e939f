from pathlib import Path

from tests.app.driver import FIGURE1, in_loop, using
from tests.made import parts, write_parts


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.compare_with_snapshots("1-data")


@in_loop
async def test_bad_files_get_their_cause_and_the_app_stays_open():
    Path("empty.csv").touch()
    Path("broken.dstui").write_text("PK")
    write_parts("one.csv", labels=["same"])
    parts().assign(result=lambda frame: frame["size"] * 1.37).to_csv("amounts.csv", index=False)
    causes = {"one.csv": "one class", "empty.csv": "is empty", "amounts.csv": "continuous"}
    async with using("absent.csv") as user:
        assert "There is no file" in user.words
        for name, cause in causes.items():
            await user.press("o")
            await user.answer(name)
            assert cause in user.words
        await user.press("enter")
        assert "That did not work" in user.screen
        await user.press("escape", "tab", "down", "down", "t")
        assert user.session.loaded.table.y.name == "metal"
        await user.press("o")
        await user.answer("broken.dstui")
        assert "damaged" in user.words


@in_loop
async def test_columns_can_be_dropped_retyped_and_grouped():
    parts().assign(lot=lambda frame: frame.index % 9).iloc[:, [4, 0, 1, 2, 3]].to_csv(
        "t.csv", index=False
    )
    async with using("t.csv --pool quick") as user:
        await user.press("tab", "down", "n")
        assert user.session.loaded.table.X["lot"].dtype != float
        await user.press("u", "down", "space")
        await user.press("enter", "enter")
        assert user.session.run.dataset.training.coded.schema.names == ("heat", "metal")
        await user.press("C")
        assert "--drop size --nominal lot --pool quick --group lot" in user.app.clipboard
        await user.press("escape", "1", "space", "4")
        assert "(stale)" in user.screen
