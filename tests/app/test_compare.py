from tests.app.driver import FIGURE1, in_loop, using


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.press("enter", "enter", "5", "enter", "+", "+")
        await user.compare_with_snapshots("5-compare")
