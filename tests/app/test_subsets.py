from tests.app.driver import TO_EXPLORE, in_loop, using
from tests.made import write_parts


@in_loop
async def test_subsets_rerank_and_rebuild():
    async with using(f"{write_parts('t.csv')} --pool quick") as user:
        await user.press(*TO_EXPLORE)
        before = user.session.run.ranking.leaders[0].value
        await user.press("-", "-")
        assert "Subsets: 20 examples" in user.screen
        assert user.session.run.ranking.leaders[0].value < before
        await user.press("t")
        await user.answer("5,000")
        assert user.session.run.ranking.settings.gamma == 1 - 1 / 5000
        await user.press("m")
        await user.answer("HEAT")
        assert all("heat" in s.attributes for s in user.session.run.ranking.leaders)
        await user.press("shift+tab", "b")
        assert "Using only" in user.words
        await user.press("4", "a")
        assert "subset 1 tree" in user.session.run.history.names


@in_loop
async def test_knowledge_alone_ranks_the_stated_subsets():
    async with using("--knowledge desjardins.toml") as user:
        assert "Use location." in user.words
        await user.press("+", "+", "+", "+")
        assert "Use location + shape." in user.words
