from dstui.learners.pools import find_pool
from tests.app.driver import FIGURE1, in_loop, using


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.press("enter")
        await user.compare_with_snapshots("2-learners")


@in_loop
async def test_a_learner_is_added_twice_checked_and_saved():
    async with using("iris --pool quick") as user:
        await user.press("enter", "tab", "space", "down", "a", "down")
        await user.answer("0")
        assert "n_neighbors cannot be '0'" in user.words
        await user.answer("1")
        await user.press("f")
        await user.answer("mine")
        learners = user.session.plan.learners
        assert [spec.name for spec in learners] == ["k-NN", "k-NN 2", "naive Bayes", "logistic"]
        assert find_pool("mine.toml").learners == learners
        await user.press("enter")
        assert user.session.run.history.names[1] == "k-NN 2"
